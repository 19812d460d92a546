//! A card for each input of a batch, most doubtful first, on pages short enough to open at once.

use std::fs::{self, File};
use std::io::{Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use crate::Result;

const CARDS_PER_PAGE: usize = 100;

/// The cards wait in a temporary file, so that memory does not grow with them.
pub(crate) struct Report {
    folder: PathBuf,
    spool: File,
    /// Each card's sort key, and its start and length in the spool.
    cards: Vec<(f64, u64, usize)>,
}

impl Report {
    /// What a report puts in its folder: the first page, and a subfolder with the others.
    pub(crate) const ENTRIES: [&str; 2] = ["report.html", "report-pages"];

    pub(crate) fn new(folder: &Path) -> Result<Self> {
        Ok(Self {
            folder: folder.to_owned(),
            spool: tempfile::tempfile_in(folder)?,
            cards: Vec::new(),
        })
    }

    /// Adds a card of HTML. The lowest `key` comes first.
    pub(crate) fn add(&mut self, key: f64, card: &str) -> Result {
        self.cards.push((key, self.spool.stream_position()?, card.len()));
        Ok(self.spool.write_all(card.as_bytes())?)
    }

    /// Writes the pages, each opening with the text `introduction`. Returns the first one's path.
    pub(crate) fn finish(mut self, title: &str, introduction: &str) -> Result<PathBuf> {
        self.cards.sort_by(|a, b| a.0.total_cmp(&b.0));
        let pages = self.cards.len().div_ceil(CARDS_PER_PAGE).max(1);
        for page in 0..pages {
            let links = links(page, pages);
            let mut body =
                format!("<p>{}</p>{links}<main class=\"cards\">", super::escape(introduction));
            for &(_, start, length) in
                self.cards.iter().skip(page * CARDS_PER_PAGE).take(CARDS_PER_PAGE)
            {
                body.push_str("\n<section class=\"card\">");
                self.spool.seek(SeekFrom::Start(start))?;
                (&self.spool).take(length as u64).read_to_string(&mut body)?;
                body.push_str("</section>");
            }
            super::write(
                &self.folder.join(address(page)),
                title,
                &format!("{body}</main>{links}"),
            )?;
        }
        // An earlier, longer report may have left pages.
        (pages..).find(|&page| fs::remove_file(self.folder.join(address(page))).is_err());
        Ok(self.folder.join(address(0)))
    }
}

fn address(page: usize) -> String {
    let [first, others] = Report::ENTRIES;
    if page == 0 { first.to_owned() } else { format!("{others}/{}.html", page + 1) }
}

fn links(page: usize, pages: usize) -> String {
    const NEARBY: usize = 5;
    if pages == 1 {
        return String::new();
    }
    let up = if page == 0 { "" } else { "../" };
    let shown = (0..pages)
        .filter(|&other| other == 0 || other + 1 == pages || other.abs_diff(page) <= NEARBY);
    let link = |other: usize| match other + 1 {
        number if other == page => format!("<b>{number}</b>"),
        number => format!("<a href=\"{up}{}\">{number}</a>", address(other)),
    };
    format!("<nav>Page {}</nav>", shown.map(link).collect::<String>())
}
