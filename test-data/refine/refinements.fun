# Refinements beyond the core calculus. A marker names the findings that are due on its line.

type Nat = { n : Int | n >= 0 }
type Pos = { n : Int | n > 0 }

# A signature hides the body. A definition without one is known in full.
def next = \n -> n + 1
def opaque : Int -> Int = \n -> n + 1
div 1 (next 0)
div 1 (next (-1)) // refuted
div 1 (opaque 0) // refuted
def limit = 10
def below : { n : Int | n < limit } = 9
def above : { n : Int | n < limit } = 10 // refuted

# Recursion assumes the promise.
def fact : Nat -> Pos = \n -> if n = 0 then 1 else n * fact (n - 1)
def fib (n : Nat) : Nat = if n < 2 then n else fib (n - 1) + fib (n - 2)
def overshoots : Nat -> Nat = \n -> if n = 0 then 0 else overshoots (n - 2) // refuted
def collatz : Pos -> Nat = \n -> if n = 1 then 0 else 1 + collatz (if mod n 2 = 0 then div n 2 else 3 * n + 1)
let rec down (n : Nat) : { v : Int | v = 0 } = if n = 0 then 0 else down (n - 1) in div 1 (down 5 + 1)

# A function that may not terminate proves nothing false.
def loop : Int -> { v : Int | false } = \n -> loop n // refuted
def believes : (n : Int) -> { v : Int | n > 0 } = \n -> believes n // refuted
def ping : Int -> { v : Int | v > v } = \n -> pong n // refuted
def pong : Int -> { v : Int | v > v } = \n -> ping n // refuted
def absurd : { v : Int | v < 0 && v > 0 } = absurd // refuted
def paired : Int -> (Int, { v : Int | false }) = \n -> paired n // refuted
def endless : List a -> { ys : List a | length ys < 0 } = \xs -> endless xs // undecided
let rec stop : Int -> { v : Int | false } = \n -> stop n in 1 // refuted
def spin : Int -> Int = \n -> spin n + 1
(0 : { v : Int | spin 0 = spin 0 + 1 || v = 0 }) // ill-formed ill-formed
def circular : (xs : List a) -> { v : Int | v = circular xs + 1 } = \xs -> 0 // ill-formed
def partial : List a -> { v : Int | false } = \xs -> match xs with | _ :: rest -> partial rest // incomplete-match
data Never = Never { n : Int | n < n } // refuted
data Knot = Knot (Knot -> { n : Int | false }) // refuted
def stall : List a -> a = \xs -> stall xs
\none : List { n : Int | false } -> div (stall none) 0 // refuted
div 1 0 // refuted

# Measures.
data Tree = Leaf | Node Tree Tree
def leaves = \t -> match t with | Leaf -> 1 | Node l r -> leaves l + leaves r
def nodes = \t -> match t with | Leaf -> 0 | Node l r -> 1 + nodes l + nodes r
def lemma : (t : Tree) -> { b : Bool | leaves t = nodes t + 1 } = \t -> match t with
  | Leaf -> true
  | Node l r -> let a = lemma l in let b = lemma r in true
def mirror : (t : Tree) -> { u : Tree | leaves u = leaves t } = \t -> match t with
  | Leaf -> Leaf
  | Node l r -> Node (mirror r) (mirror l)
def prune : (t : Tree) -> { u : Tree | leaves u = leaves t } = \t -> match t with
  | Leaf -> Leaf
  | Node l r -> prune l // refuted
(length [1, 2, 3, 4, 5, 6] : { n : Int | n = 6 })
let xs = [1, 2, 3] in (length (0 :: xs) : { n : Int | n = 4 })
head (tail [1, 2])
head (tail [1]) // refuted
\xs : List Int -> if length xs > 1 then head (tail xs) else 0
\xs : List Int -> if xs != [] then head xs else 0
\xs : List Int -> div 100 (length xs) // refuted
def third : { xs : List a | length xs >= 3 } -> a = \xs -> match xs with | _ :: _ :: x :: _ -> x
def fourth : { xs : List a | length xs >= 3 } -> a = \xs -> match xs with | _ :: _ :: _ :: x :: _ -> x // incomplete-match
def merge : (xs : List Int) -> (ys : List Int) -> { zs : List Int | length zs = length xs + length ys } = \xs ys ->
  match (xs, ys) with
    | ([], _) -> ys
    | (_, []) -> xs
    | (x :: xs', y :: ys') -> if x <= y then x :: merge xs' ys else y :: merge xs ys'
def range : (lo : Int) -> (hi : { n : Int | n >= lo }) -> { xs : List Int | length xs = hi - lo } = \lo hi ->
  if lo = hi then [] else lo :: range (lo + 1) hi
def ascending = \xs -> match xs with | x :: y :: rest -> x <= y && ascending (y :: rest) | _ -> true
def least : { xs : List Int | ascending xs && length xs > 0 } -> Int = head
least [1, 2, 2, 3]
least [1, 3, 2] // refuted
def rest : { xs : List Int | ascending xs } -> { ys : List Int | ascending ys } = \xs -> match xs with
  | _ :: ys -> ys
  | [] -> []
def depth = \t -> match t with | Leaf -> 0 | Node l r -> 1 + max (depth l) (depth r)
def balance = \t -> match t with | Leaf -> 0 | Node l r -> 1 + balance l - balance r
\t -> div (leaves t) (leaves t) + div 1 (depth t + 1)
\t -> div 1 (depth t) // refuted
\t -> div 1 (balance t + 1) // refuted
def unwrap : { o : Option a | o != None } -> a = \o -> match o with | Some x -> x
unwrap (Some 1)
unwrap None // refuted

# Refinements inside data, tuples and records.
data Fraction = Fraction Int Pos
def floor = \f -> match f with | Fraction n d -> div n d
floor (Fraction 1 2)
floor (Fraction 1 0) // refuted
map (Fraction 1) [1, 0] // refuted
def inverses : List Pos -> List Int = \xs -> map (\x -> div 100 x) xs
inverses [1, 2, 3]
inverses [1, 0, 3] // refuted
\xs : List Int -> inverses xs // refuted
def divide : (Int, Pos) -> Int = \(n, d) -> div n d
divide (1, 2)
divide (2, 0) // refuted
def ratio : { top : Int, bottom : Pos } -> Int = \r -> div r.top r.bottom
ratio { top = 0, bottom = 2 }
let r = { top = 1, bottom = 1 } in ratio { r with bottom = r.bottom - 1 } // refuted
let r = { top = 1, bottom = 1 } in ratio { r with top = 0 }
let o = Some 5 in match o with | Some n -> div 1 n | None -> div 1 0

# A precondition cannot be lost by hiding the function in a value.
(\x -> x) (div 1) 0 // refuted
head [div 1] 0 // refuted
let p = (div 1, 2) in fst p 0 // refuted
let r = { f = div 1 } in r.f 0 // refuted
(\r -> r) { f = div 1 } // refuted
(\r -> r.n) { f = div 1, n = 1 } // refuted
data Sink a = Sink (a -> Int)
def pour : Sink Int -> Int = \s -> match s with | Sink f -> f 0
\s : Sink Pos -> pour s // refuted
def either = \b -> (if b then div 1 else \n -> n) 0 // refuted
