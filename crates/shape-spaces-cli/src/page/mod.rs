//! Self-contained pages: no network, and users' text stays text.

mod report;

use std::fmt::Write;
use std::path::Path;

pub(crate) use report::Report;
use shape_spaces::io;

use crate::Result;

const STYLE: &str = include_str!("style.css");
const POLICY: &str =
    "default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'unsafe-inline'";

/// Writes a page under the heading `title`, which is text. `body` is HTML.
pub(crate) fn write(path: &Path, title: &str, body: &str) -> Result {
    let title = escape(title);
    let page = format!(
        "<!doctype html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">\n\
         <meta http-equiv=\"Content-Security-Policy\" content=\"{POLICY}\">\n\
         <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
         <title>{title}</title>\n<style>\n{STYLE}</style></head>\n\
         <body><h1>{title}</h1>\n{body}\n</body></html>\n"
    );
    Ok(io::write_file(path, page)?)
}

/// Text as HTML, safe in an element or a quoted attribute.
pub(crate) fn escape(text: &str) -> String {
    text.replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
        .replace('"', "&quot;")
        .replace('\'', "&#39;")
}

/// A script element in which `code` finds `data` as the constant `DATA`.
pub(crate) fn script(data: &serde_json::Value, code: &str) -> String {
    let data = data.to_string().replace('<', "\\u003c");
    format!("<script>\n\"use strict\";\nconst DATA = {data};\n{code}</script>")
}

/// A table of text, in which each row's first cell is its heading.
pub(crate) fn table(rows: impl IntoIterator<Item = Vec<String>>) -> String {
    let mut html = String::from("<table>");
    for row in rows {
        html.push_str("<tr>");
        for (column, cell) in row.iter().enumerate() {
            let tag = if column == 0 { "th" } else { "td" };
            _ = write!(html, "<{tag}>{}</{tag}>", escape(cell));
        }
    }
    html + "</table>"
}
