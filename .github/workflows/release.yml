# Builds the executables of a tag such as v0.2.0, and attaches them to a draft release.
name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  build:
    strategy:
      matrix:
        include:
          - file: elomill-linux-x86_64
            runner: ubuntu-24.04
            target: x86_64-unknown-linux-musl
          - file: elomill-linux-aarch64
            runner: ubuntu-24.04-arm
            target: aarch64-unknown-linux-musl
          - file: elomill-windows-x86_64.exe
            runner: ubuntu-24.04
            target: x86_64-pc-windows-gnu
          - file: elomill-macos-aarch64
            runner: macos-15
            target: aarch64-apple-darwin
          - file: elomill-macos-x86_64
            runner: macos-15
            target: x86_64-apple-darwin
    runs-on: ${{ matrix.runner }}
    env:
      FILE: ${{ matrix.file }}
      TARGET: ${{ matrix.target }}
      RUSTUP_TOOLCHAIN: "1.95.0"
      # So that the file needs no C runtime from the machine. macOS always links its own libraries.
      RUSTFLAGS: -C target-feature=+crt-static -C strip=symbols
    steps:
      - uses: actions/checkout@v5
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --target "$TARGET"
      - if: contains(matrix.target, 'windows')
        run: sudo apt-get update && sudo apt-get install -y gcc-mingw-w64-x86-64-win32
      - if: contains(matrix.target, 'musl')
        run: |
          sudo apt-get update && sudo apt-get install -y musl-tools
          echo "CC_${TARGET//-/_}=musl-gcc" >>"$GITHUB_ENV"
      - run: cargo build --release --config .cargo/optimised.toml --locked --target "$TARGET" --bin elomill
      - run: cp "target/$TARGET/release/elomill${FILE#"${FILE%.exe}"}" "$FILE"
      - name: Check that the file runs and has the tag's version
        if: endsWith(matrix.file, runner.arch == 'X64' && 'x86_64' || 'aarch64')
        run: test "$("./$FILE" --version)" = "elomill ${GITHUB_REF_NAME#v}"
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.file }}
          path: ${{ matrix.file }}
          if-no-files-found: error

  publish:
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sha256sum elomill-* >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes elomill-* SHA256SUMS
