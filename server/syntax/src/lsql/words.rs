//! The reserved words, each with a line of help.

use super::Lsql;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Word {
    pub text: &'static str,
    pub kind: Lsql,
    pub help: &'static str,
}

pub fn word(text: &str) -> Option<&'static Word> {
    WORDS.iter().find(|word| word.text == text)
}

macro_rules! words {
    ($($kind:ident { $($text:literal $help:literal)* })*) => {
        pub const WORDS: &[Word] = &[$($(Word { text: $text, kind: Lsql::$kind, help: $help }),*),*];
    };
}

words! {
    Keyword {
        "SELECT" "`SELECT columns FROM tables` computes columns for each row of the product of the tables."
        "DISTINCT" "`SELECT DISTINCT` drops repeated rows. The test `A DISTINCT ROWS` says that there are none."
        "FROM" "The tables whose product a `SELECT` reads."
        "WHERE" "Keeps the rows that satisfy a formula."
        "GROUP" "`GROUP BY columns` puts rows that agree into one group, and keeps them all."
        "BY" "Part of `GROUP BY` and `IS DERIVED BY`."
        "HAVING" "Keeps the rows of each group that satisfy a formula."
        "ALL" "`HAVING ALL f` keeps a group only if all its rows satisfy `f`."
        "AS" "Names a column."
        "ROWS" "`e AS ROWS c` gives a row for each element of a list. `ROWS c = e` is a table of one row."
        "ROWS*" "`e AS ROWS* c` gives a row for each element of a list, with no `c-number` column."
        "ROW" "Another spelling of `ROWS`."
        "UNION" "The rows of one query and then those of another, repeats included."
        "EXCEPT" "The rows of one query that are not in another."
        "INTERSECT" "The rows of one query that are also in another."
        "DEFINE" "`DEFINE Name = query` names a query. Its own names are looked up when it is used."
        "TEST" "States what must hold of the language's tables."
        "CONTAINS" "`A CONTAINS B` passes if every row of B is in A."
        "DISJOINT" "`A DISJOINT B` passes if no row is in both."
        "EMPTY" "`A IS EMPTY` passes if A has no rows."
        "IS" "Asks what kind of value an expression has, or whether a query is empty."
        "BOUND" "`e IS BOUND` holds of a binder, such as `(x)E`."
        "CONSTANT" "`e IS CONSTANT` holds of a constructor with no arguments."
        "CONSTRUCTED" "`e IS CONSTRUCTED` holds of a constructor, with or without arguments."
        "DERIVED" "`e IS DERIVED BY Category` holds if the category has a production for e's constructor."
        "VAR" "`e IS Category VAR` holds of that category's metavariables, and `e IS VAR` of any."
        "SKELETON" "`e IS Category SKELETON` holds of a constructor whose arguments are all variables."
        "NOT" "`NOT (f)` negates a formula or a test."
        "AND" "Both hold. It binds tighter than `OR`."
        "OR" "At least one holds."
        "CONCL" "The `role` of a rule's conclusion."
        "PREM" "The `role` of a rule's premise."
        "INSERT" "Reserved. Queries cannot change a language."
        "INTO" "Reserved. Queries cannot change a language."
    }
    Function {
        "NTH" "`NTH(list, n)` is element n, counted from 0."
        "LAST" "`LAST(list, n)` is element n, counted from 0 at the end."
        "GET-OPNAME" "`GET-OPNAME(t)` is the name of a constructor."
        "GET-ARGS" "`GET-ARGS(t)` is the list of a constructor's arguments."
        "GET-BOUND-VAR" "`GET-BOUND-VAR(t)` is the variable of a binder."
        "GET-BOUND-TERM" "`GET-BOUND-TERM(t)` is the body of a binder."
        "GET-VARS" "`GET-VARS(t)` lists the variables of a term or a list, with repeats."
        "GET-SKELETON" "`GET-SKELETON(name, Category)` is that production, with its arguments numbered."
        "ADD-INDEX" "`ADD-INDEX(symbol, n)` appends a number to a symbol."
        "ADD-PRIME" "`ADD-PRIME(t)` primes every variable but `x` and `X`."
        "ADD-PRIME-AT" "`ADD-PRIME-AT(t, n)` primes the variables in argument n of a constructor."
        "COUNT" "`COUNT()` is the number of rows in this row's group."
        "POSITION" "`POSITION()` is this row's index in its group, from 0."
    }
    Macro {
        "stepSource" "`NTH(args, 0)`: the term that steps."
        "stepTarget" "`NTH(args, 1)`: the term that it steps to."
        "lstepSource" "`NTH(args, 0)`: the source of a labelled step."
        "lstepLabel" "`NTH(args, 1)`: the label of a step."
        "lstepTarget" "`NTH(args, 2)`: the target of a labelled step."
        "subtypeLeft" "`NTH(args, 0)`: the subtype."
        "subtypeRight" "`NTH(args, 1)`: the supertype."
        "typeExp" "`LAST(args, 1)`: the expression that is typed."
        "typeOutput" "`LAST(args, 0)`: its type."
    }
    BaseTable {
        "grammar" "A row for each production that is a constructor: `category`, `term`."
        "grammar-info" "A row for each grammar line: `category-info`, `meta-var`, `obj-var`."
        "declarationp" "A row for each relation: `relation`, `rel-args`."
        "declaration-rel" "Another name of `declarationp`."
        "declaration-op" "A row for each declared constructor: `constructor`, `constr-args`."
        "rule" "A row for each conclusion and premise: `rulename`, `predname`, `args`, `role`."
        "premises" "The rows of `rule` whose `role` is `PREM`."
        "conclusions" "The rows of `rule` whose `role` is `CONCL`."
    }
}
