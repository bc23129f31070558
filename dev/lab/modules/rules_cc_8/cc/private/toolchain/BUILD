# The built-in rules depend on these tools, but do not run them with this toolchain.
[
    alias(
        name = name,
        actual = "unused.sh",
        visibility = ["//visibility:public"],
    )
    for name in [
        "grep-includes",
        "interface_library_builder",
        "link_dynamic_library",
    ]
]
