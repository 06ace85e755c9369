# Completes git know, git-know and know in fish. It is read at start-up, because
# not every fish loads a subcommand's completions for git.

function __git_know_complete
    set -l words (commandline -opc)
    if test "$argv[1]" = git
        set words $words[(contains -i know $words; or echo 2)..]
    end
    set -l word (commandline -ct)
    set -l lines (git-know __complete $words[2..] "$word" 2>/dev/null)
    set -l flag (string match -r -- '^--[^=]+=' "$word")
    set -l value (string replace -r -- '^--[^=]+=' '' "$word")
    set -l offers $lines[..-2]
    switch "$lines[-1]"
        case :0
            set offers (__fish_complete_path "$value")
        case :16
            set offers (__fish_complete_directories "$value")
    end
    for offer in $offers
        printf '%s%s\n' "$flag" $offer
    end
end

complete -c git -n '__fish_git_using_command know' -f -k -a '(__git_know_complete git)'
complete -c git-know -f -k -a '(__git_know_complete)'
complete -c know -f -k -a '(__git_know_complete)'
