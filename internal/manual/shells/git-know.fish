# Completes git-know and know in fish, whose completion for git passes git know on to it.

function __git_know_complete
    set -l words (commandline -opc)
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

complete -c git-know -f -k -a '(__git_know_complete)'
complete -c know -f -k -a '(__git_know_complete)'
