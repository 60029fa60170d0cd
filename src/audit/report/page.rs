//! What both pages are written with.

use std::io::Write;

use anyhow::Result;
use minijinja::Environment;
use serde::Serialize;

/// The colours and the type of both.
pub const STYLE: &str = include_str!("assets/page.css");

/// `name` must end in `.html`, which turns escaping on.
pub fn render(name: &'static str, template: &'static str, variables: minijinja::Value) -> Result<String> {
    let mut templates = Environment::new();
    templates.add_template(name, template)?;
    Ok(templates.get_template(name)?.render(variables)?)
}

/// A value that the page's script finds by its `kind`.
pub fn write_data(out: &mut impl Write, kind: &str, value: &impl Serialize) -> Result<()> {
    let json = serde_json::to_string(value)?.replace('<', "\\u003c");
    Ok(writeln!(out, r#"<script type="application/json" class="{kind}">{json}</script>"#)?)
}

pub fn finish(out: &mut impl Write, scripts: &[&str]) -> Result<()> {
    writeln!(out, "<script>\n\"use strict\";\n{}</script>\n</body>\n</html>", scripts.join("\n"))?;
    Ok(out.flush()?)
}

/// The word that a page leads with, and the class that colours it.
pub fn badge(succeeded: Option<bool>) -> [&'static str; 2] {
    match succeeded {
        Some(true) => ["Succeeded", "good"],
        Some(false) => ["Failed", "bad"],
        None => ["Not known", "unsure"],
    }
}
