# Builds the binary, the npm packages and the wheel for each platform, and tries them there. It publishes nothing.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  packages:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: ubuntu-24.04, platform: linux-x64, image: manylinux_2_28_x86_64, binary: skillcar }
          - { os: ubuntu-24.04-arm, platform: linux-arm64, image: manylinux_2_28_aarch64, binary: skillcar }
          - { os: macos-15-intel, platform: darwin-x64, binary: skillcar }
          - { os: macos-latest, platform: darwin-arm64, binary: skillcar }
          - { os: windows-latest, platform: win32-x64, binary: skillcar.exe }
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    env:
      # The wheel's tag in packaging/pack.py promises this version.
      MACOSX_DEPLOYMENT_TARGET: "11.0"
      # The binary then needs no Visual C++ runtime.
      CARGO_TARGET_X86_64_PC_WINDOWS_MSVC_RUSTFLAGS: -C target-feature=+crt-static
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - uses: astral-sh/setup-uv@v6
      - run: rustup update stable
      - if: ${{ !matrix.image }}
        run: cargo build --locked --release
      - if: ${{ matrix.image }}
        name: Build against the glibc that the wheel's tag promises
        run: >-
          docker run --rm --user "$(id -u):$(id -g)" --workdir /source
          --volume "$PWD:/source" --volume "$(rustc +stable --print sysroot):/rust:ro"
          --env CARGO_HOME=/tmp/cargo --env RUSTC=/rust/bin/rustc
          quay.io/pypa/${{ matrix.image }} /rust/bin/cargo build --locked --release
      - run: packaging/check.sh target/release/${{ matrix.binary }} packages
      - run: cp target/release/${{ matrix.binary }} packages/
      - uses: actions/upload-artifact@v4
        with:
          name: packages-${{ matrix.platform }}
          path: packages
