//! Colour maps, each in true colour and as a ramp picked by eye from xterm's 256.
//!
//! Rounding to the nearest of the 256 leaves few colours and lets brightness go up and down.

use ratatui::style::Color;
use serde::Deserialize;

use crate::color::mix;
use crate::{Depth, Rgb};

/// A map from fractions between 0 and 1 to colours.
#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Eq)]
#[serde(rename_all = "kebab-case")]
pub enum Colormap {
    /// Purple to yellow through green.
    Viridis,
    /// Black to yellow through red.
    Inferno,
    /// Blue to yellow, alike with every kind of colour vision.
    Cividis,
    /// Black to white.
    Grey,
    /// Blue and orange around black.
    IceFire,
    /// Blue and red around white.
    BlueRed,
    /// Purple and orange around white.
    PurpleOrange,
}

/// Fewer colours than the eye can tell apart would band; more cost bytes on a slow link.
const TERMINAL_LEVELS: f64 = 64.0;

const ICE_FIRE: [Rgb; 11] = [
    [214, 250, 255],
    [110, 205, 250],
    [48, 146, 228],
    [40, 88, 178],
    [32, 44, 100],
    [16, 16, 20],
    [96, 28, 34],
    [172, 48, 32],
    [232, 106, 30],
    [252, 180, 66],
    [255, 244, 190],
];

impl Colormap {
    /// Every map, in the order that the browser offers them.
    pub const ALL: [Self; 7] = [
        Self::Viridis,
        Self::Inferno,
        Self::Cividis,
        Self::Grey,
        Self::IceFire,
        Self::BlueRed,
        Self::PurpleOrange,
    ];

    /// The name in themes and on the command line.
    pub fn name(self) -> &'static str {
        match self {
            Self::Viridis => "viridis",
            Self::Inferno => "inferno",
            Self::Cividis => "cividis",
            Self::Grey => "grey",
            Self::IceFire => "ice-fire",
            Self::BlueRed => "blue-red",
            Self::PurpleOrange => "purple-orange",
        }
    }

    /// The true colour at `fraction`.
    pub fn rgb(self, fraction: f64) -> Rgb {
        let t = fraction.clamp(0.0, 1.0);
        match self {
            Self::Viridis => colorous::VIRIDIS.eval_continuous(t).into_array(),
            Self::Inferno => colorous::INFERNO.eval_continuous(t).into_array(),
            Self::Cividis => colorous::CIVIDIS.eval_continuous(t).into_array(),
            Self::Grey => [(t * 255.0).round() as u8; 3],
            Self::IceFire => blend(&ICE_FIRE, t),
            Self::BlueRed => colorous::RED_BLUE.eval_continuous(1.0 - t).into_array(),
            Self::PurpleOrange => colorous::PURPLE_ORANGE.eval_continuous(t).into_array(),
        }
    }

    /// The terminal colour at `fraction`.
    pub(crate) fn color(self, fraction: f64, depth: Depth) -> Color {
        if depth == Depth::True {
            let [r, g, b] = self.rgb((fraction * TERMINAL_LEVELS).round() / TERMINAL_LEVELS);
            Color::Rgb(r, g, b)
        } else {
            Color::Indexed(pick(self.ramp(), fraction))
        }
    }

    /// Diverging ramps have an odd length, so that zero is in the middle of a step.
    fn ramp(self) -> &'static [u8] {
        match self {
            Self::Viridis => {
                &[53, 54, 55, 61, 25, 31, 30, 36, 37, 35, 71, 77, 113, 149, 148, 184, 220, 226]
            }
            Self::Inferno => &[
                16, 233, 17, 53, 54, 90, 126, 125, 161, 167, 166, 202, 208, 214, 220, 221, 228, 230,
            ],
            Self::Cividis => {
                &[17, 18, 24, 60, 241, 242, 243, 244, 245, 246, 144, 143, 179, 185, 221, 227]
            }
            Self::Grey => &[
                16, 232, 233, 234, 235, 236, 237, 238, 239, 240, 241, 242, 243, 244, 245, 246, 247,
                248, 249, 250, 251, 252, 253, 254, 255,
            ],
            Self::IceFire => &[
                195, 159, 117, 81, 39, 33, 27, 21, 20, 19, 18, 17, 233, 52, 88, 124, 160, 196, 202,
                208, 214, 215, 221, 222, 230,
            ],
            Self::BlueRed => &[
                17, 18, 19, 25, 26, 32, 33, 75, 111, 117, 153, 189, 231, 224, 223, 217, 216, 210,
                209, 203, 167, 160, 124, 88, 52,
            ],
            Self::PurpleOrange => &[
                53, 54, 55, 61, 98, 104, 141, 147, 189, 231, 230, 223, 222, 215, 214, 208, 166,
                130, 94,
            ],
        }
    }
}

/// The step of a ramp in which `fraction` lies.
pub(crate) fn pick<T: Copy>(ramp: &[T], fraction: f64) -> T {
    ramp[((fraction * ramp.len() as f64) as usize).min(ramp.len() - 1)]
}

fn blend(stops: &[Rgb], fraction: f64) -> Rgb {
    let place = fraction * (stops.len() - 1) as f64;
    let below = (place as usize).min(stops.len() - 2);
    mix(stops[below], stops[below + 1], place - below as f64)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::color::xterm_rgb;

    fn brightness(rgb: Rgb) -> f64 {
        let [r, g, b] = rgb.map(|channel| (f64::from(channel) / 255.0).powf(2.2));
        (0.2126 * r + 0.7152 * g + 0.0722 * b).powf(1.0 / 2.2)
    }

    #[test]
    fn ramps_follow_the_brightness_of_their_maps() {
        for map in Colormap::ALL {
            let ramp = map.ramp();
            for (step, &index) in ramp.iter().enumerate() {
                let exact = map.rgb(step as f64 / (ramp.len() - 1) as f64);
                let error = brightness(exact) - brightness(xterm_rgb(index));
                assert!(index >= 16 && error.abs() < 0.2, "{map:?} {index}: {error}");
            }
        }
    }
}
