# shellcheck shell=bash
# Completion for visual-index. The build appends the table, whose keys are "COMMAND:" for the words that may follow a
# command, "COMMAND:-" for its options, and "COMMAND:OPTION" for an option's values. Where it has none, files are offered.
declare -gA _visual_index_words

_visual_index() {
  local word=${COMP_WORDS[COMP_CWORD]} before=${COMP_WORDS[COMP_CWORD - 1]} command='' longer i offered=''

  for ((i = 1; i < COMP_CWORD; i++)); do
    longer=${command:+$command }${COMP_WORDS[i]}
    [[ ${_visual_index_words[$longer:]+known} ]] || break
    command=$longer
  done

  # Bash makes three words of --format=json.
  if [[ $word == = ]]; then
    word=''
  elif [[ $before == = ]]; then
    before=${COMP_WORDS[COMP_CWORD - 2]}
  fi

  if [[ $before == -?* && ${_visual_index_words[$command:$before]+known} ]]; then
    offered=${_visual_index_words[$command:$before]}
  elif [[ $word == -* ]]; then
    offered=${_visual_index_words[$command:-]}
  elif ((i == COMP_CWORD)); then
    offered=${_visual_index_words[$command:]}
  fi
  mapfile -t COMPREPLY < <(compgen -W "$offered" -- "$word")
}

complete -o default -F _visual_index visual-index
