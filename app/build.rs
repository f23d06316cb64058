fn main() {
    // A macro reads the translations, and Cargo cannot see that.
    println!("cargo::rerun-if-changed=locales");
}
