//! The order in which people expect names: `step9` before `step10`.

use std::cmp::Ordering;

/// Compares names, taking runs of digits as numbers.
pub fn natural_order(a: &str, b: &str) -> Ordering {
    fn key(name: &str) -> impl Iterator<Item = (bool, usize, &[u8])> {
        name.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit()).map(|run| {
            let zeros = run.iter().take_while(|&&byte| byte == b'0').count();
            if run[0].is_ascii_digit() {
                (false, run.len() - zeros, &run[zeros..])
            } else {
                (true, 0, run)
            }
        })
    }
    key(a).cmp(key(b)).then_with(|| a.cmp(b))
}
