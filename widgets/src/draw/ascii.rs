//! A screen for a terminal without Unicode.

use ratatui::buffer::Buffer;

/// Replaces what a terminal without Unicode cannot show.
pub fn to_ascii(buffer: &mut Buffer) {
    for cell in &mut buffer.content {
        let Some(symbol) = cell.symbol().chars().next().filter(|c| !c.is_ascii()) else {
            continue;
        };
        cell.set_char(match symbol {
            '─' | '━' | '–' => '-',
            '│' | '┊' => '|',
            '╱' => '/',
            '░' => '~',
            '─'..='╿' => '+',
            '▁'..='▃' => '_',
            '▀'..='▟' => '#',
            '⠀'..='⣿' | '•' | '●' | '◆' => '*',
            '▸' | '›' | '→' | '▶' => '>',
            '‹' | '←' => '<',
            '▾' | '↓' | '▼' => 'v',
            '↑' | '▲' => '^',
            '×' => 'x',
            'µ' => 'u',
            'θ' => 't',
            '°' => 'o',
            '²' => '2',
            '³' => '3',
            '·' | '…' => '.',
            _ => '?',
        });
    }
}
