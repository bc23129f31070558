genrule(
    name = "greeting",
    outs = ["greeting.txt"],
    cmd = "echo hello >$@",
)
