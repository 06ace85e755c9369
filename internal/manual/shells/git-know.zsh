#compdef git-know know
#description a memory for coding agents, kept in git

# Zsh's completion for git calls this too, with "know" as the first word.
local -a lines offers
local line directive

lines=(${(f)"$(git-know __complete "${(@Q)words[2,CURRENT-1]}" "${(Q)PREFIX}" 2>/dev/null)"})
(( $#lines )) || return 1
directive=${lines[-1]#:}
for line in "${(@)lines[1,-2]}"; do
  offers+=("${${line//:/\\:}/$'\t'/:}")
done

compset -P '--[^=]#='
if (( $#offers )); then
  _describe -V 'git know' offers
elif (( directive & 16 )); then
  _files -/
elif (( directive == 0 )); then
  _files
else
  return 1
fi
