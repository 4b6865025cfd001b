//! The source that a user's table belongs to, by its file's name.

use std::path::Path;

use crate::VERDICTS;

/// The sources that malcast names itself.
const FEEDS: [&str; 8] = [
    "malwarebazaar",
    "threatfox",
    "urlhaus",
    "feodo",
    "virustotal",
    "misp",
    "stix",
    VERDICTS,
];
const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];

/// The file's name without its extensions and its date, so that `av_2024-01.csv` and
/// `av_2024-02.csv` are both `av`. A file that is named by a date alone takes its folder's name.
pub fn source_name(file: &str) -> String {
    let path = std::path::absolute(Path::new(file));
    let path = path.map_or(file.to_owned(), |path| path.display().to_string());
    let names = path.rsplit(['/', '\\', '!']).map(file_stem);
    let mut names = names.map(without_date);
    let name = names.find(|name| name.contains(char::is_alphabetic));
    let name = name.unwrap_or_else(|| "table".to_owned());
    match FEEDS.iter().any(|feed| feed.eq_ignore_ascii_case(&name)) {
        true => beside_feed(&name),
        false => name,
    }
}

/// The name of a table whose file is named like a feed's source.
pub fn beside_feed(name: &str) -> String {
    format!("{name}-table")
}

/// The file's name without its folders and extensions.
pub fn file_stem(file: &str) -> &str {
    let mut name = file.rsplit(['/', '\\', '!']).next().unwrap_or(file);
    let is_extension = |(stem, extension): &(&str, &str)| {
        !stem.is_empty() && extension.len() <= 6 && extension.starts_with(char::is_alphabetic)
    };
    while let Some((stem, _)) = name.rsplit_once('.').filter(is_extension) {
        name = stem;
    }
    name
}

/// What numbered files have in common: `part` for `part1` and `part (2)`, `av` for `av.log.3`.
pub fn without_numbers(name: &str) -> String {
    let name = without_date(name).replace(|c: char| c.is_ascii_digit(), "");
    file_stem(name.trim_matches(is_separator)).to_owned()
}

/// A name without its date: a month's name or a number of four digits or more, with the numbers
/// and markers beside it, as in `2024-01-31T08`, `Jan 24` and `2024-W05`.
fn without_date(name: &str) -> String {
    let words = words(name);
    let is_month = |word: &str| {
        let word = word.to_lowercase();
        let is_short = |month: &str| [&month[..3], &month[..month.len().min(4)]].contains(&&*word);
        MONTHS.iter().any(|month| *month == word || is_short(month))
    };
    let is_number = |word: &str| word.starts_with(|c: char| c.is_ascii_digit());
    let is_marker = |word: &str| ["T", "W", "Q", "Z"].contains(&word.to_uppercase().as_str());
    let may_be_date = |at: usize| {
        let (start, word) = words[at];
        // The 1 of `site1_2024` belongs to the word before it.
        let is_suffix = at > 0 && word.len() < 4 && {
            let (before, text) = words[at - 1];
            before + text.len() == start && !is_month(text) && !is_marker(text)
        };
        is_month(word) || is_marker(word) || is_number(word) && !is_suffix
    };
    let (mut rest, mut copied) = (String::new(), 0);
    let indices: Vec<_> = (0..words.len()).collect();
    for run in indices.chunk_by(|&one, &next| may_be_date(one) && may_be_date(next)) {
        let is_sure = |word: &str| is_month(word) || is_number(word) && word.len() >= 4;
        if run.iter().any(|&at| is_sure(words[at].1)) {
            let ((start, _), (last, word)) = (words[run[0]], words[run[run.len() - 1]]);
            rest += name[copied..start].trim_end_matches(is_separator);
            copied = last + word.len();
        }
    }
    match copied {
        0 => name.to_owned(),
        _ => (rest + &name[copied..]).trim_matches(is_separator).into(),
    }
}

fn is_separator(letter: char) -> bool {
    !letter.is_alphanumeric()
}

/// The runs of letters and the runs of digits, each with its offset.
fn words(name: &str) -> Vec<(usize, &str)> {
    let letters: Vec<_> = name.char_indices().collect();
    let class = |letter: char| (letter.is_alphanumeric(), letter.is_ascii_digit());
    let runs = letters.chunk_by(|one, next| class(one.1) == class(next.1));
    runs.filter(|run| !is_separator(run[0].1))
        .map(|run| {
            let (start, (last, letter)) = (run[0].0, run[run.len() - 1]);
            (start, &name[start..last + letter.len_utf8()])
        })
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn dated_files_of_one_table_have_one_source() {
        for (file, source) in [
            ("in/mine.csv.gz", "mine"),
            ("posts_1123.csv", "posts"),
            ("av-2024-01-31T08.00-hq.csv", "av-hq"),
            ("site1_20240131.csv", "site1"),
            ("Detections Jan 24.xlsx", "Detections"),
            ("edr.2024-W05.jsonl", "edr"),
            ("phishing/2019/201901.csv", "phishing"),
            ("logs.zip!2024/01/31.csv", "logs"),
            ("part2.csv", "part2"),
            ("urlhaus.csv", "urlhaus-table"),
            ("MISP_2024.csv", "MISP-table"),
        ] {
            assert_eq!(source_name(file), source, "{file}");
        }
        for name in ["av2", "av (3)", "av.log.1", "av_1123"] {
            assert_eq!(without_numbers(name), "av");
        }
    }
}
