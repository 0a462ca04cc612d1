//! Themes: colours by role. Each one is a TOML patch over another, in the end over `dark`.

use std::{collections::BTreeMap, ops::Range};

use ratatui::style::{Color, Style};
use serde::Deserialize;
use toml::{Spanned, Value};

use crate::{Colormap, Depth};

const BUILT_IN: [(&str, &str); 4] = [
    ("dark", include_str!("../../themes/dark.toml")),
    ("light", include_str!("../../themes/light.toml")),
    ("colorblind", include_str!("../../themes/colorblind.toml")),
    ("monochrome", include_str!("../../themes/monochrome.toml")),
];

/// The colours of everything on screen.
#[derive(Clone, Debug, PartialEq)]
pub struct Theme {
    /// Ordinary text.
    pub text: Color,
    /// Behind everything.
    pub background: Color,
    /// Details and tick labels.
    pub muted: Color,
    /// Lines, and what is unwritten or unread.
    pub border: Color,
    /// Titles, keys and the timeline.
    pub accent: Color,
    /// Behind the cursor.
    pub selection: Color,
    /// Text under the cursor.
    pub selected_text: Color,
    /// The names of meshes.
    pub mesh: Color,
    /// The names of species.
    pub species: Color,
    /// What is partial or unfinished.
    pub warning: Color,
    /// What is unreadable.
    pub error: Color,
    /// NaN and the infinities.
    pub not_finite: Color,
    /// The curves of a chart.
    pub curves: [Color; 3],
    /// The colour map for values of one sign.
    pub sequential: Colormap,
    /// The colour map for values of both signs.
    pub diverging: Colormap,
    /// The colours that the terminal has.
    pub depth: Depth,
}

/// A mistake in a theme.
#[derive(Debug, thiserror::Error)]
#[error("line {line}: {message}")]
pub struct ThemeError {
    /// Counted from 1.
    pub line: usize,
    /// What is wrong there.
    pub message: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Patch {
    base: Option<Spanned<String>>,
    #[serde(default)]
    colors: BTreeMap<String, Spanned<Value>>,
    #[serde(default)]
    maps: Maps,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
struct Maps {
    sequential: Option<Colormap>,
    diverging: Option<Colormap>,
}

impl Default for Theme {
    fn default() -> Self {
        Self::BLANK.patched(BUILT_IN[0].1).unwrap_or(Self::BLANK)
    }
}

impl Theme {
    const BLANK: Self = Self {
        text: Color::Reset,
        background: Color::Reset,
        muted: Color::Reset,
        border: Color::Reset,
        accent: Color::Reset,
        selection: Color::Reset,
        selected_text: Color::Reset,
        mesh: Color::Reset,
        species: Color::Reset,
        warning: Color::Reset,
        error: Color::Reset,
        not_finite: Color::Reset,
        curves: [Color::Reset; 3],
        sequential: Colormap::Grey,
        diverging: Colormap::Grey,
        depth: Depth::True,
    };

    /// The names of the themes that are compiled in.
    pub fn names() -> [&'static str; 4] {
        BUILT_IN.map(|(name, _)| name)
    }

    /// One of the themes that are compiled in.
    pub fn named(name: &str) -> Option<Self> {
        let (_, text) = BUILT_IN.iter().find(|theme| theme.0 == name)?;
        Self::parse(text).ok()
    }

    /// The theme that `text` describes.
    pub fn parse(text: &str) -> Result<Self, ThemeError> {
        Self::default().patched(text)
    }

    /// This theme in the colours that `depth` has.
    pub fn at(mut self, depth: Depth) -> Self {
        for (_, color) in self.roles() {
            *color = depth.fit(*color);
        }
        Self { depth, ..self }
    }

    /// The style of the row under a cursor.
    pub fn selected(&self) -> Style {
        let style = Style::new().fg(self.selected_text).bg(self.selection);
        match self.selection {
            Color::Reset => style.reversed(),
            _ => style,
        }
    }

    fn roles(&mut self) -> [(&'static str, &mut Color); 15] {
        let [first, second, third] = &mut self.curves;
        [
            ("text", &mut self.text),
            ("background", &mut self.background),
            ("muted", &mut self.muted),
            ("border", &mut self.border),
            ("accent", &mut self.accent),
            ("selection", &mut self.selection),
            ("selected-text", &mut self.selected_text),
            ("mesh", &mut self.mesh),
            ("species", &mut self.species),
            ("warning", &mut self.warning),
            ("error", &mut self.error),
            ("not-finite", &mut self.not_finite),
            ("curve-1", first),
            ("curve-2", second),
            ("curve-3", third),
        ]
    }

    fn patched(mut self, text: &str) -> Result<Self, ThemeError> {
        let mistake = |span: Range<usize>, message: String| ThemeError {
            line: 1 + text.bytes().take(span.start).filter(|&b| b == b'\n').count(),
            message,
        };
        let patch: Patch = toml::from_str(text)
            .map_err(|error| mistake(error.span().unwrap_or_default(), error.message().into()))?;
        if let Some(base) = patch.base {
            self = Self::named(base.get_ref()).ok_or_else(|| {
                let names = Self::names().join(", ");
                let message = format!("no theme is called {:?}; there are {names}", base.get_ref());
                mistake(base.span(), message)
            })?;
        }
        for (role, value) in &patch.colors {
            self.set(role, value.get_ref()).map_err(|message| mistake(value.span(), message))?;
        }
        self.sequential = patch.maps.sequential.unwrap_or(self.sequential);
        self.diverging = patch.maps.diverging.unwrap_or(self.diverging);
        Ok(self)
    }

    fn set(&mut self, role: &str, value: &Value) -> Result<(), String> {
        let mut roles = self.roles();
        let Some((_, color)) = roles.iter_mut().find(|(name, _)| *name == role) else {
            let names = roles.map(|(name, _)| name).join(", ");
            return Err(format!("nothing is called {role:?}; there are {names}"));
        };
        let parsed = match value {
            Value::Integer(index) => u8::try_from(*index).ok().map(Color::Indexed),
            Value::String(name) if name == "default" => Some(Color::Reset),
            Value::String(name) => name.parse().ok(),
            _ => None,
        };
        **color = parsed.ok_or_else(|| {
            format!(r##"{value} is no colour; write 0 to 255, "#rrggbb", "red" or "default""##)
        })?;
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_built_in_themes_are_valid_and_differ() {
        let themes = BUILT_IN.map(|(_, text)| Theme::parse(text).unwrap());
        assert!(themes.windows(2).all(|pair| pair[0] != pair[1]));
    }

    #[test]
    fn a_patch_changes_only_what_it_names() {
        let theme = Theme::parse("base = 'light'\n[colors]\naccent = '#ff0000'").unwrap();
        let accent = Color::Rgb(255, 0, 0);
        let light = Theme::named("light").unwrap();
        assert_eq!(theme, Theme { accent, ..light });
        assert_eq!(theme.at(Depth::Indexed).accent, Color::Indexed(196));
    }

    #[test]
    fn a_mistake_is_reported_with_its_line() {
        let cases = [
            ("[colors]\n\nacent = 3", 3, "accent"),
            ("[colors]\naccent = 300", 2, "300 is no colour"),
            ("[colors]\r\ntext = 1\r\naccent = 'rde'", 3, "no colour"),
            ("\nbase = 'drak'", 2, "dark, light"),
            ("[maps]\nsequential = 'jet'", 2, "viridis"),
            ("\n[colours]", 2, "colors"),
            ("[colors]\naccent = #ff0000", 2, ""),
        ];
        for (text, line, hint) in cases {
            let error = Theme::parse(text).unwrap_err();
            assert!(error.line == line && error.message.contains(hint), "{error}");
        }
    }
}
