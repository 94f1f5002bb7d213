//! A table of text cells, laid out in aligned columns.

use unicode_width::UnicodeWidthStr;

use super::{fit, printable};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Table {
    pub header: Vec<String>,
    pub right_aligned: Vec<bool>,
    pub rows: Vec<Vec<String>>,
}

impl Table {
    /// A heading that starts with `>` marks a right-aligned column.
    pub fn new<T: AsRef<str>>(header: impl IntoIterator<Item = T>) -> Self {
        let split = |heading: T| match heading.as_ref().strip_prefix('>') {
            Some(rest) => (printable(rest), true),
            None => (printable(heading.as_ref()), false),
        };
        let (header, right_aligned) = header.into_iter().map(split).unzip();
        Self { header, right_aligned, rows: Vec::new() }
    }

    pub fn push<T: AsRef<str>>(&mut self, row: impl IntoIterator<Item = T>) {
        self.rows.push(row.into_iter().map(|cell| printable(cell.as_ref())).collect());
    }

    pub fn with<R: IntoIterator<Item = T>, T: AsRef<str>>(mut self, rows: impl IntoIterator<Item = R>) -> Self {
        rows.into_iter().for_each(|row| self.push(row));
        self
    }

    pub fn has_header(&self) -> bool {
        self.header.iter().any(|heading| !heading.is_empty())
    }

    /// The header, if any, and the rows. Columns that would pass `width` are dropped whole, never cut.
    pub fn lines(&self, width: usize) -> Vec<String> {
        const GAP: usize = 2;
        let all = || self.has_header().then_some(&self.header).into_iter().chain(&self.rows);
        let widest = |column: usize| all().filter_map(|row| row.get(column)).map(|cell| cell.width()).max();
        let mut used = 0;
        let fits = |&column_width: &usize| {
            let is_first = used == 0;
            used += column_width + GAP;
            is_first || used - GAP <= width
        };
        let mut widths: Vec<usize> =
            (0..self.header.len()).map(|column| widest(column).unwrap_or(0)).take_while(fits).collect();
        // With no header the next column is prose, which is better cut than lost.
        let left = width.saturating_sub(widths.iter().map(|width| width + GAP).sum());
        if !self.has_header() && self.right_aligned.get(widths.len()) == Some(&false) && left > 8 {
            widths.push(left);
        }
        let line = |row: &Vec<String>| {
            let cells = row.iter().zip(&widths).zip(&self.right_aligned).map(|((cell, width), &right)| {
                let cell = fit(cell, *width);
                let padding = " ".repeat(width.saturating_sub(cell.width()));
                if right { padding + &cell } else { format!("{cell}{padding}") }
            });
            cells.collect::<Vec<_>>().join(&" ".repeat(GAP)).trim_end().to_owned()
        };
        all().map(line).collect()
    }
}

impl std::fmt::Display for Table {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.lines(usize::MAX).iter().try_for_each(|line| writeln!(out, "{line}"))
    }
}
