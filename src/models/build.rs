//! The two pieces of libtorch's C++ that tch does not reach.

use std::{env, path::PathBuf};

const SOURCES: [&str; 2] = ["cuda/graph.cpp", "ops/activated.cpp"];

fn main() {
    SOURCES.iter().for_each(|source| println!("cargo:rerun-if-changed={source}"));
    let libraries = PathBuf::from(env::var_os("DEP_TCH_LIBTORCH_LIB").expect("torch-sys says where libtorch is"));
    let mut build = cc::Build::new();
    build.cpp(true).std("c++17").opt_level(0).flag("-isystem").flag(libraries.with_file_name("include"));
    build.files(SOURCES).compile("gamma_models");
}
