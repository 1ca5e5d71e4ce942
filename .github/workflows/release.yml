# A tag such as v0.1.0 makes a draft release. Run by hand, this only builds and tries the packages.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  audit:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - name: The tag names the version of the program and of the extension
        if: github.ref_type == 'tag'
        run: |
          grep --line-regexp --fixed-strings "version = \"${GITHUB_REF_NAME#v}\"" Cargo.toml
          test "v$(jq --raw-output .version editors/code/package.json)" = "$GITHUB_REF_NAME"
      - uses: EmbarkStudios/cargo-deny-action@v2

  pack:
    strategy:
      fail-fast: false
      matrix:
        # A program built on an older Linux runs on newer ones.
        system: [ubuntu-22.04, macos-15, windows-2022]
    runs-on: ${{ matrix.system }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: rustup toolchain install 1.95 --profile minimal
      - run: cargo +1.95 xtask dist
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.system }}
          path: target/dist/langlens-*
          if-no-files-found: error

  publish:
    if: github.ref_type == 'tag'
    needs: [audit, pack]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - run: sha256sum langlens-* > SHA256SUMS
      - run: gh release create "$GITHUB_REF_NAME" --draft --notes "See CHANGELOG.md." langlens-* SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
