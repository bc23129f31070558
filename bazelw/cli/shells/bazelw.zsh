# Completion of bazelw for zsh. In ~/.zshrc, after compinit: eval "$(bazelw completion zsh)"

_bazelw() {
  local -a commands_of_ours=(@COMMANDS@) candidates
  if ((CURRENT > 2 && $commands_of_ours[(Ie)$words[2]])); then
    candidates=(${(f)"$(command bazelw completion zsh --words "${(@)words[2,CURRENT]}" 2>/dev/null)"})
    case $candidates[1] in
      :files) _files ;;
      :folders) _files -/ ;;
      *) compadd -a candidates ;;
    esac
    return
  fi
  # Our options stand before Bazel's command, and our commands stand first.
  local -i result=1
  local -a before=("${(@)words[2,CURRENT-1]}") options_of_ours=(@OPTIONS@)
  ((CURRENT == 2)) && candidates=($commands_of_ours --help)
  ((${#${before:#-*}})) || candidates+=($options_of_ours)
  [[ $PREFIX == -* ]] || candidates=(${candidates:#-*})
  compadd -a candidates && result=0
  if (($+_comps[bazel])); then
    before=("${(@)before:|options_of_ours}")
    words=(bazel "${(@)before}" "${(@)words[CURRENT,-1]}")
    CURRENT=$(($#before + 2))
    _normal && result=0
  fi
  return result
}

compdef _bazelw bazelw
