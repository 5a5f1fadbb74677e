//! Generates the gRPC code with protox, so that building needs no `protoc`.

use std::{env, error::Error, fs, path::PathBuf};

const SERVICES: [&str; 6] = [
    "elomill/v1/accounts.proto",
    "elomill/v1/blobs.proto",
    "elomill/v1/changes.proto",
    "elomill/v1/series.proto",
    "elomill/v1/tests.proto",
    "elomill/v1/work.proto",
];

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=elomill");
    let mut compiler = protox::Compiler::new(["."])?;
    compiler.include_imports(true).include_source_info(true);
    compiler.open_files(SERVICES)?;

    let descriptors = PathBuf::from(env::var("OUT_DIR")?).join("descriptors.bin");
    fs::write(descriptors, compiler.encode_file_descriptor_set())?;
    tonic_prost_build::configure()
        // The first was released with these traits, which prost leaves out beside a list of messages.
        .type_attribute("ProgressRequest", "#[derive(Eq, Hash)]")
        .type_attribute("SpinOptions", "#[derive(Eq, Hash)]")
        .codec_path("crate::codec::Codec")
        .btree_map(".")
        .compile_fds(compiler.file_descriptor_set())?;
    Ok(())
}
