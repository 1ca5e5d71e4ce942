//! The semantic tokens that the editor was last sent, so that after an edit it is sent only the difference.

use std::hash::{Hash, Hasher};

use dashmap::DashMap;
use rustc_hash::FxHasher;
use tower_lsp_server::ls_types::{
    SemanticToken, SemanticTokens, SemanticTokensDelta, SemanticTokensEdit, SemanticTokensFullDeltaResult,
    Uri,
};

/// An edit counts numbers, and not tokens.
const NUMBERS_IN_TOKEN: usize = 5;

#[derive(Default)]
pub struct SentTokens {
    latest: DashMap<Uri, SemanticTokens>,
}

impl SentTokens {
    pub fn whole(&self, uri: Uri, data: Vec<SemanticToken>) -> SemanticTokens {
        let mut hasher = FxHasher::default();
        for it in &data {
            (it.delta_line, it.delta_start, it.length, it.token_type, it.token_modifiers_bitset)
                .hash(&mut hasher);
        }
        let result_id = Some(format!("{:x}", hasher.finish()));
        let tokens = SemanticTokens { result_id, data };
        self.latest.insert(uri, tokens.clone());
        tokens
    }

    /// The whole, unless `known` is the id of the last answer.
    pub fn since(&self, uri: Uri, known: String, data: Vec<SemanticToken>) -> SemanticTokensFullDeltaResult {
        let old = self.latest.remove(&uri).filter(|(_, old)| old.result_id == Some(known));
        let new = self.whole(uri, data);
        let Some((_, SemanticTokens { data: old, .. })) = old else { return new.into() };
        let front = old.iter().zip(&new.data).take_while(|(a, b)| a == b).count();
        let (old, rest) = (&old[front..], &new.data[front..]);
        let back = old.iter().rev().zip(rest.iter().rev()).take_while(|(a, b)| a == b).count();
        let edit = SemanticTokensEdit {
            start: (front * NUMBERS_IN_TOKEN) as u32,
            delete_count: ((old.len() - back) * NUMBERS_IN_TOKEN) as u32,
            data: Some(rest[..rest.len() - back].to_vec()),
        };
        SemanticTokensDelta { result_id: new.result_id, edits: vec![edit] }.into()
    }

    pub fn forget(&self, uri: &Uri) {
        self.latest.remove(uri);
    }
}
