//! Links the system's OpenBLAS for the feature `lapack`. ndarray-linalg's own switch for that would also build an
//! HTTP client and its cryptography, which serve only to download OpenBLAS.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    if cfg!(feature = "lapack") {
        println!("cargo::rustc-link-lib=openblas");
    }
}
