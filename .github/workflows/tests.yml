name: Tests

on: [push, pull_request]

permissions:
  contents: read

concurrency:
  group: tests-${{ github.ref }}
  cancel-in-progress: true

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest]
        python: ["3.11", "3.12", "3.13", "3.14", "3.14t", "3.15", "3.15t"]
        numpy: [numpy]
        include:
          - { os: ubuntu-latest, python: "3.11", numpy: "numpy==1.26.*" }
          - { os: ubuntu-24.04-arm, python: "3.13", numpy: numpy }
          - { os: macos-latest, python: "3.13", numpy: numpy }
          - { os: windows-latest, python: "3.13", numpy: numpy }
          - { os: windows-11-arm, python: "3.13", numpy: numpy }
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      - run: python -m pip install ".[test]" Cython setuptools "${{ matrix.numpy }}"
      - run: python -m pytest -n auto

  check:
    name: ${{ matrix.command }}
    strategy:
      fail-fast: false
      matrix:
        command:
          - scripts/lint.sh
          - python -m pytest -n auto --thorough
          - scripts/check-build.sh sanitize
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - run: sudo apt-get update && sudo apt-get install -y gnugo
      - run: python -m pip install ".[test-all,lint]"
      - run: ${{ matrix.command }}
