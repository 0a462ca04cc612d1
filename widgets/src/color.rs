//! How many colours a terminal has, and how to make do with them.

use ratatui::style::Color;

/// Red, green and blue.
pub type Rgb = [u8; 3];

/// The colours that a terminal can show.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Depth {
    /// None: values are drawn as a ramp of characters.
    Plain,
    /// The 256 of xterm.
    Indexed,
    /// Any.
    #[default]
    True,
}

impl Depth {
    /// Tells the depth from the environment, given as a look-up of variables.
    ///
    /// SSH forwards `TERM` but seldom `COLORTERM`, so an unknown terminal gets 256 colours.
    pub fn detect(variable: impl Fn(&str) -> Option<String>) -> Self {
        let value = |name| variable(name).unwrap_or_default();
        let term = value("TERM");
        let known = ["direct", "kitty", "ghostty", "alacritty", "foot", "wezterm"];
        if !value("NO_COLOR").is_empty() || term == "dumb" {
            Self::Plain
        } else if !value("STY").is_empty() || !value("TMUX").is_empty() {
            // COLORTERM is inherited from outside. GNU screen garbles RGB, and tmux may round it
            // to the nearest of 256, which looks worse than a ramp picked for them.
            Self::Indexed
        } else if matches!(&*value("COLORTERM"), "truecolor" | "24bit")
            || known.iter().any(|name| term.contains(name))
        {
            Self::True
        } else {
            Self::Indexed
        }
    }

    /// The nearest that this depth has to `color`.
    pub(crate) fn fit(self, color: Color) -> Color {
        match (self, color) {
            (Self::Plain, _) => Color::Reset,
            (Self::Indexed, Color::Rgb(r, g, b)) => Color::Indexed(nearest_index([r, g, b])),
            _ => color,
        }
    }

    /// The nearest that this depth has to a true colour.
    pub(crate) fn rgb(self, [r, g, b]: Rgb) -> Color {
        self.fit(Color::Rgb(r, g, b))
    }
}

/// `over` on top of `beneath`, hiding that share of it.
pub(crate) fn mix(beneath: Rgb, over: Rgb, share: f64) -> Rgb {
    std::array::from_fn(|channel| {
        let [a, b] = [beneath[channel], over[channel]].map(f64::from);
        (a + (b - a) * share).round() as u8
    })
}

/// Indices below 16 are left out, since users redefine them.
fn nearest_index(rgb: Rgb) -> u8 {
    let distance = |index: &u8| -> u32 {
        let channels = xterm_rgb(*index).into_iter().zip(rgb);
        channels.map(|(a, b)| u32::from(a.abs_diff(b)).pow(2)).sum()
    };
    let [r, g, b] = rgb.map(|level| if level < 48 { 0 } else { ((level - 35) / 40).max(1) });
    let mean = (rgb.into_iter().map(u16::from).sum::<u16>() / 3) as u8;
    let (cube, grey) = (16 + 36 * r + 6 * g + b, 232 + (mean.saturating_sub(3) / 10).min(23));
    std::cmp::min_by_key(cube, grey, distance)
}

/// The colour of an index from 16 up: a 6 x 6 x 6 cube, then 24 greys.
pub(crate) fn xterm_rgb(index: u8) -> Rgb {
    match index.saturating_sub(16) {
        cube @ ..216 => [cube / 36, cube / 6 % 6, cube % 6]
            .map(|level| if level == 0 { 0 } else { 55 + 40 * level }),
        grey => [8 + 10 * (grey - 216); 3],
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn depth_follows_the_environment() {
        let cases: [(&[(&str, &str)], Depth); 7] = [
            (&[], Depth::Indexed),
            (&[("TERM", "xterm-kitty")], Depth::True),
            (&[("COLORTERM", "truecolor")], Depth::True),
            (&[("COLORTERM", "24bit"), ("STY", "1.pts")], Depth::Indexed),
            (&[("COLORTERM", "24bit"), ("NO_COLOR", "1")], Depth::Plain),
            (&[("NO_COLOR", "")], Depth::Indexed),
            (&[("TERM", "dumb")], Depth::Plain),
        ];
        for (variables, depth) in cases {
            let find = |name: &str| variables.iter().find(|v| v.0 == name).map(|v| v.1.into());
            assert_eq!(Depth::detect(find), depth, "{variables:?}");
        }
    }

    #[test]
    fn every_index_is_its_own_nearest() {
        for index in 16..=255 {
            assert_eq!(nearest_index(xterm_rgb(index)), index);
        }
    }
}
