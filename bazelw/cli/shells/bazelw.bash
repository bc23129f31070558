# Completion of bazelw for bash. In ~/.bashrc: eval "$(bazelw completion bash)"

_bazelw_own() {
  local candidate
  while IFS= read -r candidate; do
    case $candidate in
      :files) compopt -o default 2>/dev/null ;;
      :folders) compopt -o dirnames 2>/dev/null ;;
      *) COMPREPLY+=("$candidate") ;;
    esac
  done < <(command bazelw completion bash --words "${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null)
}

_bazelw_as_bazel() {
  local spec
  complete -p bazel &>/dev/null || _completion_loader bazel &>/dev/null
  spec=$(complete -p bazel 2>/dev/null)
  if [[ $spec =~ -F\ ([^ ]+) ]]; then
    [[ $spec == *"-o nospace"* ]] && compopt -o nospace 2>/dev/null && _bazelw_space=' '
    "${BASH_REMATCH[1]}" bazel "$2" "$3"
  fi
}

_bazelw() {
  local word ours='@COMMANDS@ @OPTIONS@ --help' _bazelw_space=
  COMPREPLY=()
  if ((COMP_CWORD > 1)) && [[ ' @COMMANDS@ ' == *" ${COMP_WORDS[1]} "* ]]; then
    _bazelw_own
    return
  fi
  _bazelw_as_bazel "$@"
  # Our options stand before Bazel's command, and our commands stand first.
  for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
    [[ $word == -* ]] || return 0
    ours='@OPTIONS@'
  done
  for word in $ours; do
    [[ $word == "${COMP_WORDS[COMP_CWORD]}"* ]] && COMPREPLY+=("$word$_bazelw_space")
  done
  return 0
}

complete -F _bazelw bazelw
