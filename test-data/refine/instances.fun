# What safe programs rely on is proved, and a witness is one that can happen.

type Nat = { n : Int | n >= 0 }
data Positive = Positive { n : Int | n > 0 }

def total : List Nat -> Nat = \xs -> foldl (\sum x -> sum + x) 0 xs
def digits = [1, 2]
def range : (lo : Int) -> (hi : Int) -> List { k : Int | lo <= k && k < hi } = \lo hi ->
  if lo >= hi then [] else lo :: range (lo + 1) hi

total digits
let xs = [1, -2] in total xs // refuted
total (map (\x -> div 6 x) (reverse [1, 2]))
total (map (\x -> div 6 x) (range 1 5))
map (\x -> div 6 x) (range 0 5) // refuted
total (map (\x -> x - 2) digits) // refuted
\xs : List Nat -> total (append xs (filter (\x -> x > 2) xs))
div (head [1]) (fst (1, 0))
div 1 (snd (1, 0)) // refuted

def twice : List Int -> Int = \xs -> match xs with | [] -> 0 | _ :: rest -> 2 + twice rest
\xs -> div 1 (twice xs - 3) // undecided
\xs -> div 1 (twice xs - 40) // refuted

def copy : (r : { x : Int }) -> { s : { x : Int } | s = r } = \r -> { x = r.x }
\b -> if b != None && b != Some true && b != Some false then div 1 0 else 1
\b -> if b != None && b != Some true then div 1 0 else 1 // refuted

def content = \p -> match p with | Positive n -> n
\x : { x : Int | content (Positive x) = x } -> div 1 x // ill-formed
\x : { x : Int | content (head []) = length (head []) } -> div 1 x // refuted

def finds = \key xs -> match xs with | [] -> false | x :: rest -> x = key || finds key rest
\xs : { xs : List (Option Int) | finds None xs } -> head xs
\xs : { xs : List (Option Int) | finds None xs } -> head (tail xs) // refuted

data Knot a = Knot (Knot a -> a)
def untie : Knot a -> a = \k -> match k with | Knot f -> f k
def absurd : { n : Int | false } = untie (Knot untie) // refuted
\k : Knot { n : Int | false } -> match k with | Knot f -> f k // refuted
\k : Knot Nat -> match k with | Knot f -> div 1 (f k + 1)
