# Completion of bazelw for fish. In config.fish: bazelw completion fish | source

function __bazelw_complete
    set -l before (commandline --current-process --tokenize --cut-at-cursor)
    set -l current (commandline --current-token --cut-at-cursor)
    set -e before[1]
    if contains -- "$before[1]" @COMMANDS@
        for candidate in (command bazelw completion fish --words $before "$current" 2>/dev/null)
            switch $candidate
                case :files
                    __fish_complete_path "$current"
                case :folders
                    __fish_complete_directories "$current"
                case '*'
                    printf '%s\n' $candidate
            end
        end
        return
    end
    # Our options stand before Bazel's command, and our commands stand first.
    set -q before[1]; or printf '%s\n' @COMMANDS@
    if string match -q -- '-*' "$current"; and not string match -qv -- '-*' - $before
        printf '%s\n' @OPTIONS@
        set -q before[1]; or printf '%s\n' --help
    end
    set -l for_bazel bazel
    for word in $before
        contains -- $word @OPTIONS@; or set -a for_bazel (string escape -- $word)
    end
    complete --do-complete "$for_bazel $current"
end

complete --command bazelw --erase
complete --command bazelw --no-files --arguments '(__bazelw_complete)'
