//! Joining files and table rows by name, never by order.

use std::collections::HashMap;

use unicode_normalization::UnicodeNormalization;

use crate::IMAGE_EXTENSIONS;

const OTHER_EXTENSIONS: &[&str] = &["json", "obj", "stl", "pts", "tps"];

/// Which candidates go with which names.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Pairing {
    /// For each name, the candidates that match it: none, one or several.
    pub partners: Vec<Vec<usize>>,
    /// The candidates that match no name.
    pub unused: Vec<usize>,
}

/// Finds each name among the candidates.
///
/// The exact name is tried first. What is left on both sides is then compared without folders and
/// known extensions, then without a suffix that a whole side shares (`IMG_1_mask` and `IMG_1`),
/// and last without letter case and the leading zeros that spreadsheets drop. Accents match
/// however they are composed.
pub fn pair_names(names: &[impl AsRef<str>], candidates: &[impl AsRef<str>]) -> Pairing {
    let names: Vec<_> = names.iter().map(AsRef::as_ref).collect();
    let candidates: Vec<_> = candidates.iter().map(AsRef::as_ref).collect();
    let mut pairing = Pairing {
        partners: vec![Vec::new(); names.len()],
        unused: (0..candidates.len()).collect(),
    };
    pairing.join(|name| names[name].into(), |candidate| candidates[candidate].into());
    if pairing.unused.is_empty() {
        return pairing;
    }
    let names: Vec<_> = names.into_iter().map(bare).collect();
    let candidates: Vec<_> = candidates.into_iter().map(bare).collect();
    // One name alone shares every suffix, and `a_left` is not `a_right`.
    let may_cut_both = names.len() > 1 && candidates.len() > 1;
    for fold in [str::to_owned, loose] {
        for &cut in &shared_suffix_lengths(&names) {
            for &other_cut in &shared_suffix_lengths(&candidates) {
                if may_cut_both || cut == 0 || other_cut == 0 {
                    let key = |name: &str, cut: usize| fold(&name[..name.len() - cut]);
                    pairing.join(|i| key(&names[i], cut), |i| key(&candidates[i], other_cut));
                }
            }
        }
    }
    pairing
}

impl Pairing {
    /// Gives each name without a partner the unused candidates that have its key.
    fn join(&mut self, name: impl Fn(usize) -> String, candidate: impl Fn(usize) -> String) {
        let mut by_key = HashMap::<String, (Vec<usize>, bool)>::new();
        for &index in &self.unused {
            by_key.entry(candidate(index)).or_default().0.push(index);
        }
        for (index, partners) in self.partners.iter_mut().enumerate() {
            if partners.is_empty()
                && let Some((matches, used)) = by_key.get_mut(&name(index))
            {
                partners.clone_from(matches);
                *used = true;
            }
        }
        let unused = by_key.into_values().filter(|(_, used)| !used);
        self.unused = unused.flat_map(|(matches, _)| matches).collect();
        self.unused.sort_unstable();
    }
}

/// The name without its folders and known extension.
pub(crate) fn without_folder_and_extension(name: &str) -> &str {
    let name = name.rsplit(['/', '\\']).next().unwrap_or(name);
    let mut known = IMAGE_EXTENSIONS.iter().chain(OTHER_EXTENSIONS);
    match name.rsplit_once('.') {
        Some((stem, own)) if known.any(|extension| own.eq_ignore_ascii_case(extension)) => stem,
        _ => name,
    }
}

fn bare(name: &str) -> String {
    without_folder_and_extension(name.trim()).nfc().collect()
}

fn loose(name: &str) -> String {
    let is_number = name.bytes().all(|byte| byte.is_ascii_digit());
    if is_number { name.trim_start_matches('0').to_owned() } else { name.to_lowercase() }
}

/// Zero, then the length of each suffix that all names share and that starts a word.
fn shared_suffix_lengths(names: &[String]) -> Vec<usize> {
    const MOST_WORDS: usize = 3;
    let first = names.first().map_or("", String::as_str);
    let suffixes = first
        .rmatch_indices(['_', '-', '.', ' '])
        .map(|(start, _)| &first[start..])
        .filter(|suffix| suffix[1..].starts_with(char::is_alphabetic))
        .take(MOST_WORDS)
        .filter(|suffix| names.iter().all(|n| n.len() > suffix.len() && n.ends_with(suffix)));
    std::iter::once(0).chain(suffixes.map(str::len)).collect()
}
