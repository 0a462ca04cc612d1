//! The arguments that say how things are drawn, and the theme that follows from them.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, ValueEnum};
use etcetera::BaseStrategy;
use store::Part;
use widgets::{Colormap, Depth, Look, Scale, Theme};

use crate::figure::Page;
use crate::view::{PARTS, Style};

/// How the terminal is drawn on.
#[derive(Args, Clone, Default)]
#[command(next_help_heading = "Terminal")]
pub struct Appearance {
    /// dark, light, colorblind, monochrome, or a theme of your own
    #[arg(long, value_name = "NAME|FILE")]
    theme: Option<PathBuf>,

    /// The colours that the terminal has [default: told from the environment]
    #[arg(long)]
    colors: Option<Colors>,

    /// How to draw heatmaps [default: pixels where the browser finds them, else blocks]
    #[arg(long)]
    graphics: Option<Graphics>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Colors {
    True,
    #[value(name = "256")]
    Indexed,
    None,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Graphics {
    Blocks,
    Kitty,
    Sixel,
    Ascii,
}

impl Appearance {
    /// What was asked for, or ASCII where the locale names another encoding than UTF-8.
    pub fn graphics(&self) -> Option<Graphics> {
        let locale =
            ["LC_ALL", "LC_CTYPE", "LANG"].into_iter().find_map(variable).unwrap_or_default();
        let foreign = locale
            .split_once('.')
            .is_some_and(|(_, encoding)| !encoding.to_lowercase().starts_with("utf"));
        self.graphics.or(foreign.then_some(Graphics::Ascii))
    }

    /// The theme in the colours at hand. What is no `terminal` has none, unless they are asked for.
    pub fn theme(&self, terminal: bool) -> Result<Theme> {
        let depth = match self.colors {
            _ if self.graphics() == Some(Graphics::Ascii) => Depth::Plain,
            Some(Colors::True) => Depth::True,
            Some(Colors::Indexed) => Depth::Indexed,
            None if terminal || self.graphics.is_some() => Depth::detect(variable),
            None | Some(Colors::None) => Depth::Plain,
        };
        // NO_COLOR has been heeded by now, and a flag overrides it.
        crossterm::style::force_color_output(true);
        Ok(self.load()?.at(depth))
    }

    fn load(&self) -> Result<Theme> {
        let folder =
            etcetera::choose_base_strategy().map(|base| base.config_dir().join("opmd")).ok();
        let own = |name: &Path| {
            Some(folder.as_ref()?.join(name))
                .filter(|path| store::Stat::of(path).is_ok_and(store::Stat::is_file))
        };
        let Some(name) = &self.theme else {
            return own("theme.toml".as_ref())
                .map_or_else(|| Ok(Theme::default()), |path| read(&path));
        };
        if let Some(path) = own(&Path::new("themes").join(name).with_added_extension("toml")) {
            read(&path)
        } else if let Some(theme) = name.to_str().and_then(Theme::named) {
            Ok(theme)
        } else if store::Stat::of(name).is_ok() {
            read(name)
        } else {
            bail!(
                "{} is neither a file nor one of the themes {}",
                name.display(),
                Theme::names().join(", ")
            )
        }
    }
}

/// An environment variable that is set to something.
pub fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}

fn read(path: &Path) -> Result<Theme> {
    let parse = || anyhow::Ok(Theme::parse(&String::from_utf8_lossy(&std::fs::read(path)?))?);
    parse().with_context(|| path.display().to_string())
}

/// How values become colours or heights.
#[derive(Args, Clone, Default)]
#[command(next_help_heading = "Colour scale")]
pub struct LookArgs {
    /// The spread of values over colours or heights [default: what suits them]
    #[arg(long, value_parser = one_of(Scale::ALL.map(|scale| (scale, scale.name()))))]
    scale: Option<Scale>,

    /// A colour map in place of the theme's
    #[arg(long, value_name = "NAME", value_parser = one_of(Colormap::ALL.map(|map| (map, map.name()))))]
    colormap: Option<Colormap>,

    /// Let this percentage of the values saturate at each end [default: only a spike]
    #[arg(long, value_name = "PERCENT", value_parser = percentage)]
    clip: Option<f64>,

    /// The range of colours or heights, such as -200:200GV/m
    #[arg(long, value_name = "LO:HI", allow_hyphen_values = true)]
    limits: Option<String>,
}

impl LookArgs {
    pub fn style(&self) -> Style {
        let look = Look { scale: self.scale, clip: self.clip, lock: None, colormap: self.colormap };
        Style { look, limits: self.limits.clone() }
    }
}

/// What a picture file looks like.
#[derive(Args, Clone, Default)]
#[command(next_help_heading = "Picture files")]
pub struct PageArgs {
    /// The title [default: the run's folder and what is shown]
    #[arg(long, value_name = "TEXT")]
    title: Option<String>,

    /// Width and height in pixels; the lettering grows with them [default: 1280x800]
    #[arg(long, value_name = "WxH", value_parser = size)]
    size: Option<[u32; 2]>,
}

impl PageArgs {
    pub fn page(&self) -> Page {
        Page { title: self.title.clone(), size: self.size.unwrap_or(Page::default().size) }
    }
}

/// Which real number stands for a complex one.
#[derive(Args, Clone, Default)]
pub struct PartArg {
    /// What to show of complex numbers
    #[arg(long, default_value = "modulus", value_parser = one_of(PARTS))]
    pub part: Part,
}

fn one_of<T: Copy + Send + Sync + 'static, const N: usize>(
    named: [(T, &'static str); N],
) -> impl TypedValueParser<Value = T> {
    let find = move |typed: String| {
        named.iter().find(|(_, name)| *name == typed).map(|&(value, _)| value).ok_or("no such name")
    };
    PossibleValuesParser::new(named.map(|(_, name)| name)).try_map(find)
}

fn percentage(text: &str) -> Result<f64, &'static str> {
    let percent =
        text.trim_end_matches('%').parse().ok().filter(|percent| (0.0..50.0).contains(percent));
    percent.map(|percent: f64| percent / 100.0).ok_or("give a percentage below 50, such as 1")
}

fn size(text: &str) -> Result<[u32; 2], &'static str> {
    let length =
        |text: &str| text.trim().parse().ok().filter(|length| (200..=4096).contains(length));
    let lengths =
        text.split_once(['x', 'X', '×', ',']).and_then(|(a, b)| Some([length(a)?, length(b)?]));
    lengths.ok_or("give a width and a height of 200 to 4096 pixels, such as 1600x900")
}
