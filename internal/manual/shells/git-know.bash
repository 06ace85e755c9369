# Completes git know, git-know and know in bash.

# __git_know_complete FIRST PROGRAM... completes the words from index FIRST on.
__git_know_complete() {
	local first=$1 word line directive=1 args=()
	shift
	# Bash splits --kind=rule in three, and --kind rule means the same.
	for word in "${COMP_WORDS[@]:first:COMP_CWORD-first}"; do
		[[ $word == = ]] || args+=("$word")
	done
	word=${COMP_WORDS[COMP_CWORD]#=}
	COMPREPLY=()
	while IFS= read -r line; do
		if [[ $line == :* ]]; then
			directive=${line#:}
		else
			printf -v line '%q ' "$line"
			COMPREPLY+=("$line")
		fi
	done < <("$@" __completeNoDesc "${args[@]}" "$word" 2>/dev/null)
	if ((directive & 16)); then
		compopt +o default +o bashdefault -o dirnames
	elif ((directive & 5)); then
		compopt +o default +o bashdefault
	fi 2>/dev/null
	return 0
}

# Git's completion calls this one. Its __git passes on -C and --git-dir.
_git_know() {
	local i=1
	while ((i < COMP_CWORD)) && [[ ${COMP_WORDS[i]} != "${words[__git_cmd_idx]}" ]]; do ((i++)); done
	__git_know_complete $((i + 1)) __git know
}

__git_know_program() { __git_know_complete 1 git-know; }

complete -o default -o nospace -F __git_know_program git-know know
