# Bash completion for mdadump and mdarun. Commands, options and choices come from the program's own --help.
# shellcheck shell=bash

_mda_complete() {
  local program=$1 word=$2 previous=$3 help commands='' command='' given value words
  help=$("$program" --help 2>/dev/null)
  if [[ $help == *$'\nCommands:'* ]]; then
    commands=$(sed -n '/^Commands:/,/^$/s/^  \([a-z]*\) .*/\1/p' <<<"$help" | tr '\n' ' ')
    for given in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
      [[ -z $command && " $commands" == *" $given "* ]] && command=$given
    done
    help=$("$program" "${command:-summary}" --help 2>/dev/null)
  fi

  # Each option's names and value, without its description.
  help=$(sed -n 's/^  *\(-[^ ]*\( [^ ][^ ]*\)*\).*/\1/p' <<<"$help")
  value=$(awk -v option="$previous" '$1 == option { print $2 }' <<<"$help")
  if [[ $value == *'|'* ]]; then
    words=${value//|/ }
  elif [[ $word == -* ]]; then
    words=$(tr ', ' '\n' <<<"$help" | grep -o '^-[-a-zA-Z0-9]*')
  elif [[ -n $commands && $word == +([0-9]) ]]; then
    words=$("$program" ps 2>/dev/null | awk '$1 ~ /^[0-9]+$/ { print $1 }')
  elif [[ -n $commands && -z $command && $previous != -* ]]; then
    words=$commands
    mapfile -t COMPREPLY < <(compgen -f -- "$word")
    compopt -o filenames 2>/dev/null
  fi
  mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(compgen -W "${words-}" -- "$word")
}

complete -o default -F _mda_complete mdadump mdarun
