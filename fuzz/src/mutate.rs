//! Edits of whole words and lines. Changed bytes seldom get past the parser; these mostly do.

use fastrand::Rng;

/// Changes the first `size` bytes of `data` in place, and gives their new number.
pub fn mutate(data: &mut [u8], size: usize, max_size: usize, seed: u32) -> usize {
    let mut rng = Rng::with_seed(seed.into());
    let edited = str::from_utf8(&data[..size]).ok().filter(|text| !text.is_empty() && rng.u8(..4) > 0);
    match edited.map(|text| edit(text, &mut rng)).filter(|text| text.len() <= max_size) {
        Some(text) => {
            data[..text.len()].copy_from_slice(text.as_bytes());
            text.len()
        }
        None => libfuzzer_sys::fuzzer_mutate(data, size, max_size),
    }
}

fn edit(text: &str, rng: &mut Rng) -> String {
    let mut pieces = if rng.u8(..4) == 0 { text.split_inclusive('\n').collect() } else { words(text) };
    let (here, there) = (rng.usize(..pieces.len()), rng.usize(..pieces.len()));
    let run = there..pieces.len().min(there + rng.usize(1..6));
    match rng.u8(..6) {
        0 => drop(pieces.drain(run)),
        1 => drop(pieces.splice(here..here, pieces[run].to_vec())),
        2 => drop(pieces.splice(here..=here, pieces[run].to_vec())),
        3 => pieces.swap(here, there),
        _ => {
            // A word for a word of its line or the next is the slip that still parses.
            let near = here.saturating_sub(30)..pieces.len().min(here + 30);
            let alike = near.filter(|&it| is_word(pieces[it]) == is_word(pieces[here]));
            pieces[here] = pieces[rng.choice(alike.collect::<Vec<_>>()).unwrap_or(there)];
        }
    }
    pieces.concat()
}

fn is_word(piece: &str) -> bool {
    piece.starts_with(char::is_alphanumeric)
}

/// Each has the white space after it.
fn words(text: &str) -> Vec<&str> {
    let pairs = text.chars().zip(text.char_indices().skip(1));
    let starts = pairs.filter(|&(before, (_, next))| {
        !(next.is_whitespace() || before.is_alphanumeric() && next.is_alphanumeric())
    });
    let cuts: Vec<usize> = [0].into_iter().chain(starts.map(|(_, (at, _))| at)).chain([text.len()]).collect();
    cuts.windows(2).map(|cut| &text[cut[0]..cut[1]]).collect()
}
