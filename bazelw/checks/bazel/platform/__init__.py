"""select(), platforms and toolchain resolution."""
