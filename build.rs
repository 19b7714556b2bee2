//! Puts the icon into the Windows executable. That takes the resource compiler of a Windows host.

fn main() {
    println!("cargo::rerun-if-changed=assets/icon/tearline.ico");
    #[cfg(windows)]
    if std::env::var_os("CARGO_CFG_WINDOWS").is_some()
        && let Err(error) = winresource::WindowsResource::new().set_icon("assets/icon/tearline.ico").compile()
    {
        println!("cargo::warning=the executable gets no icon: {error}");
    }
}
