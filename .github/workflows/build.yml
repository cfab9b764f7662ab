name: Build

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

env:
  RUSTUP_TOOLCHAIN: "1.95.0"

defaults:
  run:
    shell: bash

jobs:
  # The suites install their tools from Debian, as root.
  test:
    name: Test ${{ matrix.suite || 'the usual suites' }}
    runs-on: ubuntu-24.04
    container: rust:1.95.0-bookworm
    timeout-minutes: 90
    strategy:
      fail-fast: false
      matrix:
        suite: ["", platforms, packages, stress]
    steps:
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - name: Add what the image lacks
        run: |
          git config --global --add safe.directory "$GITHUB_WORKSPACE"
          rustup component add clippy rustfmt
          apt-get update
          apt-get install --yes --no-install-recommends python3-venv
      - run: cargo xtask test ${{ matrix.suite }}

  test-natively:
    name: Test on ${{ matrix.runner }}
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 90
    strategy:
      fail-fast: false
      matrix:
        runner: [macos-15, windows-2022]
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --no-self-update
      - run: cargo test --locked
      - run: cargo xtask test packages sdk
      - run: cargo xtask test packages command

  build:
    name: Build for ${{ matrix.target }}
    runs-on: ${{ matrix.runner }}
    # `dist` installs its cross compilers from Debian, as root.
    container: ${{ matrix.container }}
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        include:
          - { target: x86_64-unknown-linux-gnu, runner: ubuntu-24.04, container: "rust:1.95.0-bookworm" }
          - { target: aarch64-unknown-linux-gnu, runner: ubuntu-24.04, container: "rust:1.95.0-bookworm" }
          - { target: x86_64-pc-windows-gnu, runner: ubuntu-24.04, container: "rust:1.95.0-bookworm" }
          - { target: x86_64-pc-windows-msvc, runner: windows-2022 }
          - { target: aarch64-apple-darwin, runner: macos-15 }
          - { target: x86_64-apple-darwin, runner: macos-15 }
          # The runner has an NDK in ANDROID_NDK_HOME. `dist` refuses a library without 16 KB pages.
          - { target: aarch64-linux-android, runner: ubuntu-24.04 }
    steps:
      - uses: actions/checkout@v4
      # It fetches the old glibc that the Linux binaries are linked against.
      - uses: mamba-org/setup-micromamba@v2
        if: endsWith(matrix.target, '-linux-gnu')
        with:
          init-shell: none
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --no-self-update --target ${{ matrix.target }}
      - run: cargo xtask dist --target ${{ matrix.target }}
      - uses: actions/upload-artifact@v4
        with:
          name: build-${{ matrix.target }}
          path: target/builds
          if-no-files-found: error
          retention-days: 3

  pack:
    name: Pack every platform
    needs: build
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --no-self-update
      - uses: actions/download-artifact@v4
        with:
          pattern: build-*
          merge-multiple: true
          path: target/downloaded
      - run: cargo xtask dist --merge target/downloaded
      - name: Turn the Unity repository into one file
        working-directory: target/dist
        run: |
          git --git-dir com.keel.keel.git bundle create com.keel.keel.bundle --all
          rm -r com.keel.keel.git
      - uses: actions/upload-artifact@v4
        with:
          name: packages
          path: target/dist
          if-no-files-found: error

  release:
    name: Draft a release
    if: github.ref_type == 'tag'
    needs: [test, test-natively, pack]
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          name: packages
          path: packages
      # The fetch fails unless the tag is the version in Cargo.toml.
      - name: Publish the Unity package under its own tag
        run: |
          git fetch --no-tags packages/com.keel.keel.bundle "refs/tags/$GITHUB_REF_NAME:refs/tags/unity/$GITHUB_REF_NAME"
          git push origin "refs/tags/unity/$GITHUB_REF_NAME"
          rm packages/com.keel.keel.bundle
      - run: gh release create "$GITHUB_REF_NAME" packages/* --draft --verify-tag --generate-notes
        env:
          GH_TOKEN: ${{ github.token }}
