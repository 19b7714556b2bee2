#![allow(dead_code)]
pub struct Launch {
    pub files: Vec<crate::load::File>,
    pub options: crate::load::Options,
    pub colouring: Option<String>,
}
pub fn run(_: Launch) -> crate::Result<()> {
    Ok(())
}
