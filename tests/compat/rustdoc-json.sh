#!/bin/sh
# Given to cargo as RUSTDOC. Set for cargo itself, the variable would change how dependencies build.
RUSTC_BOOTSTRAP=1 exec rustdoc "$@" -Z unstable-options --output-format json --cap-lints allow
