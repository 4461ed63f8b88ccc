name: CI

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

jobs:
  everything:
    runs-on: ubuntu-latest
    container:
      image: rust:1-bookworm
      # The agents under test run in a network namespace of their own.
      options: --cap-add SYS_ADMIN --cap-add NET_ADMIN
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - uses: mamba-org/setup-micromamba@v2
        with:
          micromamba-binary-path: /usr/local/bin/micromamba
          init-shell: none
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - run: rustup component add clippy rustfmt
      - run: .ci/run

  platform:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: ubuntu-latest, target: linux-x64, binary: skillcar }
          - { os: macos-latest, target: darwin-arm64, binary: skillcar }
          - { os: windows-latest, target: win32-x64, binary: skillcar.exe }
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - run: rustup update stable
      - run: cargo test --locked
      - run: cargo build --locked --release
      - run: npm ci --ignore-scripts
        working-directory: editors
      - run: npm run package -- --target ${{ matrix.target }} --binary ../../target/release/${{ matrix.binary }}
        working-directory: editors/vscode
      - uses: actions/upload-artifact@v4
        with:
          name: skillcar-${{ matrix.target }}
          path: |
            target/release/${{ matrix.binary }}
            editors/vscode/skillcar.vsix
