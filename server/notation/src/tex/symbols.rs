//! The TeX of single characters. Each name is known to both KaTeX and LaTeX with `amssymb`.

/// Relations and binary operators, around which TeX puts space.
#[rustfmt::skip]
const OPERATORS: &[(char, &str)] = &[
    ('⊢', r"\vdash"), ('⊣', r"\dashv"), ('⊨', r"\vDash"), ('⊩', r"\Vdash"), ('⊬', r"\nvdash"),
    ('→', r"\to"), ('⟶', r"\longrightarrow"), ('←', r"\leftarrow"), ('⟵', r"\longleftarrow"),
    ('↔', r"\leftrightarrow"), ('⇒', r"\Rightarrow"), ('⟹', r"\Longrightarrow"), ('⇐', r"\Leftarrow"),
    ('⟸', r"\Longleftarrow"), ('⇔', r"\Leftrightarrow"), ('⇓', r"\Downarrow"), ('⇑', r"\Uparrow"),
    ('↓', r"\downarrow"), ('↑', r"\uparrow"), ('⇝', r"\rightsquigarrow"), ('↝', r"\rightsquigarrow"),
    ('↦', r"\mapsto"), ('⟼', r"\longmapsto"), ('↪', r"\hookrightarrow"), ('↠', r"\twoheadrightarrow"),
    ('⇀', r"\rightharpoonup"), ('↛', r"\nrightarrow"), ('⇉', r"\rightrightarrows"), ('⇛', r"\Rrightarrow"),
    ('↷', r"\curvearrowright"), ('⊸', r"\multimap"), ('≤', r"\leq"), ('≥', r"\geq"), ('≠', r"\neq"),
    ('≡', r"\equiv"), ('≈', r"\approx"), ('≃', r"\simeq"), ('≅', r"\cong"), ('∼', r"\sim"), ('~', r"\sim"),
    ('≺', r"\prec"), ('≻', r"\succ"), ('≼', r"\preccurlyeq"), ('≽', r"\succcurlyeq"), ('⪯', r"\preceq"),
    ('≲', r"\lesssim"), ('≪', r"\ll"), ('≫', r"\gg"), ('≜', r"\triangleq"), ('∈', r"\in"), ('∉', r"\notin"),
    ('∋', r"\ni"), ('⊂', r"\subset"), ('⊆', r"\subseteq"), ('⊃', r"\supset"), ('⊇', r"\supseteq"),
    ('⊏', r"\sqsubset"), ('⊑', r"\sqsubseteq"), ('⊒', r"\sqsupseteq"), ('∣', r"\mid"), ('∥', r"\parallel"),
    ('‖', r"\parallel"), ('∪', r"\cup"), ('∩', r"\cap"), ('⊎', r"\uplus"), ('⊔', r"\sqcup"), ('⊓', r"\sqcap"),
    ('∖', r"\setminus"), ('∧', r"\wedge"), ('∨', r"\vee"), ('×', r"\times"), ('÷', r"\div"), ('±', r"\pm"),
    ('·', r"\cdot"), ('⋅', r"\cdot"), ('∘', r"\circ"), ('•', r"\bullet"), ('∙', r"\bullet"), ('⋆', r"\star"),
    ('★', r"\star"), ('∗', "*"), ('⊕', r"\oplus"), ('⊗', r"\otimes"), ('⊙', r"\odot"), ('⋄', r"\diamond"),
    ('▷', r"\triangleright"), ('◁', r"\triangleleft"), ('⊳', r"\triangleright"), ('⊲', r"\triangleleft"),
    ('▹', r"\triangleright"), ('▸', r"\blacktriangleright"), ('▶', r"\blacktriangleright"),
    ('◂', r"\blacktriangleleft"), ('⋈', r"\bowtie"), ('−', "-"), ('—', "-"), ('–', "-"), ('-', "-"),
    ('≐', r"\doteq"), ('+', "+"), ('*', "*"), ('=', "="), ('<', "<"), ('>', ">"), (':', ":"),
];

#[rustfmt::skip]
const ORDINARY: &[(char, &str)] = &[
    ('α', r"\alpha"), ('β', r"\beta"), ('γ', r"\gamma"), ('δ', r"\delta"), ('ε', r"\varepsilon"),
    ('ϵ', r"\epsilon"), ('ζ', r"\zeta"), ('η', r"\eta"), ('θ', r"\theta"), ('ι', r"\iota"), ('κ', r"\kappa"),
    ('λ', r"\lambda"), ('μ', r"\mu"), ('µ', r"\mu"), ('ν', r"\nu"), ('ξ', r"\xi"), ('ο', "o"), ('π', r"\pi"),
    ('ρ', r"\rho"), ('σ', r"\sigma"), ('ς', r"\varsigma"), ('τ', r"\tau"), ('υ', r"\upsilon"),
    ('φ', r"\varphi"), ('ϕ', r"\phi"), ('χ', r"\chi"), ('ψ', r"\psi"), ('ω', r"\omega"), ('Γ', r"\Gamma"),
    ('Δ', r"\Delta"), ('Θ', r"\Theta"), ('Λ', r"\Lambda"), ('Ξ', r"\Xi"), ('Π', r"\Pi"), ('Σ', r"\Sigma"),
    ('Υ', r"\Upsilon"), ('Φ', r"\Phi"), ('Ψ', r"\Psi"), ('Ω', r"\Omega"), ('ℓ', r"\ell"),
    ('ℕ', r"\mathbb{N}"), ('ℤ', r"\mathbb{Z}"), ('ℝ', r"\mathbb{R}"), ('𝔹', r"\mathbb{B}"),
    ('∀', r"\forall"), ('∃', r"\exists"), ('∅', r"\varnothing"), ('¬', r"\neg"), ('⊤', r"\top"), ('⊥', r"\bot"),
    ('∞', r"\infty"), ('□', r"\square"), ('◇', r"\lozenge"), ('◊', r"\lozenge"), ('○', r"\bigcirc"),
    ('†', r"\dagger"), ('♯', r"\sharp"), ('✓', r"\checkmark"), ('…', r"\ldots"), ('⋯', r"\cdots"),
    ('⋮', r"\vdots"), ('⟨', r"\langle"), ('⟩', r"\rangle"), ('⟦', r"[\![{}"), ('⟧', r"]\!]"),
    ('⌊', r"\lfloor"), ('⌋', r"\rfloor"), ('⌈', r"\lceil"), ('⌉', r"\rceil"), ('{', r"\{"), ('}', r"\}"),
    ('\\', r"\backslash"), ('%', r"\%"), ('$', r"\$"), ('#', r"\#"), ('&', r"\&"), ('_', r"\_"), ('(', "("),
    (')', ")"), ('[', "["), (']', "]"), ('|', "|"), ('/', "/"), ('.', "."), ('!', "!"), ('?', "?"), ('@', "@"),
    (',', "{,}"), (';', "{;}"), ('′', "{}'"), ('\'', "{}'"), ('’', "{}'"), ('§', r"\S"), ('¶', r"\P"),
];

/// The ASCII arrows and turnstiles that no language means literally.
#[rustfmt::skip]
const DRAWN: &[(&str, char)] = &[
    ("|-", '⊢'), ("-|", '⊣'), ("|=", '⊨'), ("->", '→'), ("-->", '⟶'), ("<-", '←'), ("<->", '↔'), ("=>", '⇒'),
    ("==>", '⟹'), ("~>", '⇝'), ("|->", '↦'), ("-o", '⊸'), ("<=", '≤'), (">=", '≥'), ("!=", '≠'), ("\\/", '∨'),
    ("...", '…'),
];

fn find(table: &[(char, &'static str)], character: char) -> Option<&'static str> {
    table.iter().find(|(known, _)| *known == character).map(|(_, tex)| *tex)
}

pub fn operator(character: char) -> Option<&'static str> {
    find(OPERATORS, character)
}

pub fn ordinary(character: char) -> Option<&'static str> {
    find(ORDINARY, character)
}

/// The one character that a token is, or draws.
pub fn single(token: &str) -> Option<char> {
    let drawn = || DRAWN.iter().find(|(ascii, _)| *ascii == token).map(|(_, symbol)| *symbol);
    token.parse().ok().or_else(drawn)
}

/// The Greek letter with this name.
pub fn greek(name: &str) -> Option<&'static str> {
    let is_it = |(letter, tex): &&(char, &str)| {
        crate::spelling::is_greek(*letter) && tex.strip_prefix('\\') == Some(name)
    };
    ORDINARY.iter().find(is_it).map(|(_, tex)| *tex)
}

/// Each command that stands for one character, with its backslash.
pub fn commands() -> impl Iterator<Item = (&'static str, char)> {
    const OTHER_NAMES: &[(char, &str)] = &[
        ('→', r"\rightarrow"),
        ('⟶', r"\step"),
        ('∅', r"\emptyset"),
        ('≤', r"\le"),
        ('≥', r"\ge"),
        ('≠', r"\ne"),
        ('∧', r"\land"),
        ('∨', r"\lor"),
        ('⟦', r"\llbracket"),
        ('⟧', r"\rrbracket"),
    ];
    let is_word =
        |tex: &str| tex.strip_prefix('\\').is_some_and(|it| it.bytes().all(|it| it.is_ascii_alphabetic()));
    let all = OPERATORS.iter().chain(ORDINARY).chain(OTHER_NAMES);
    all.filter(move |(symbol, tex)| !symbol.is_ascii() && is_word(tex)).map(|(symbol, tex)| (*tex, *symbol))
}

/// Fonts, accents, spaces, and symbols that no character above stands for.
const OTHER_COMMANDS: &str = "mathit mathsf mathrm mathbf mathbb mathcal mathtt mathfrak text textsf textrm textbf \
    textit texttt mathrel mathbin mathord mathop operatorname overline underline overrightarrow hat widehat bar \
    vec tilde widetilde dot frac stackrel overset underset xrightarrow quad qquad not leadsto lnot colon gets ast \
    backslash dots vartriangleright triangle Box Diamond lbrace rbrace lbrack rbrack vert Vert prime models iff \
    implies Longleftrightarrow longleftrightarrow succeq sum prod bigcup bigcap vartheta ulcorner urcorner";

pub fn is_command(name: &str) -> bool {
    let own = OPERATORS.iter().chain(ORDINARY).filter_map(|(_, tex)| tex.strip_prefix('\\'));
    let synonyms = ["rightarrow", "emptyset", "le", "ge", "ne", "land", "lor"];
    own.chain(synonyms).chain(OTHER_COMMANDS.split(' ')).any(|known| known == name)
}
