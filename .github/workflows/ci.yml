name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    container:
      image: debian:12
      # Checks turn off address randomisation, and one test runs gdb. Docker's defaults forbid both.
      options: --init --cap-add=SYS_PTRACE --security-opt seccomp=unconfined
    env:
      CCACHE_DIR: /tmp/ccache
    steps:
      # Without git, the checkout would have no commit, which chooses the litmus tests.
      - run: apt-get update -qq && apt-get install -qq -y --no-install-recommends git ca-certificates
      - uses: actions/checkout@v4
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - uses: actions/cache@v4
        with:
          path: |
            /tmp/ccache
            build/tidy
          key: ci-${{ github.sha }}
          restore-keys: ci-
      - run: .ci/run
