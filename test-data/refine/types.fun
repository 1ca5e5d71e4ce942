# Plain types: inference, and its errors. A marker names the findings that are due on its line.

data Nat = Zero | Succ Nat
data Rose a = Rose a (List (Rose a))
type Point = { x : Int, y : Int }

def compose = \f g x -> f (g x)
def swap (a, b) = (b, a)
def twice f = compose f f
def norm = \p -> p.x * p.x + p.y * p.y
def shift : Point -> Point = \p -> { p with x = p.x + 1 }
def origin = { y = 0, x = 0 }
def even = \n -> match n with | Zero -> true | Succ m -> odd m
def odd = \n -> match n with | Zero -> false | Succ m -> even m
def successors = map Succ
def labels = \t -> match t with | Rose x more -> x :: foldr (\t rest -> append (labels t) rest) [] more
def both = let id = \x -> x in (id 1, id "one")
def choose = \b -> if b then min else max
def name = \{ first, last = family } -> (first, family)

def wrong = 1 + true // mismatch
def quiet = wrong + wrong
def signed : Int -> Bool = \n -> n + 1 // mismatch
def rigid : a -> a = \x -> 0 // mismatch
def omega = \x -> x x // mismatch
def field = origin.z // mismatch
def many = Succ Zero Zero // not-a-function
def few = \n -> match n with | Succ -> 0 | _ -> 1 // mismatch
def typo = lenght [1] // unbound
def ghost : Tree -> Int = \t -> 0 // unbound
def bare : List -> Int = \t -> 0 // mismatch
def again = \(a, a) -> a // redefined
def swap = 0 // redefined
def functions = min = max // mismatch
data Open = Open b // unbound
type Loop = List Loop // ill-formed
true = false // mismatch
if true then min else max // mismatch

def half = \n -> match n with // incomplete-match
  | Zero -> Zero
  | Succ (Succ m) -> Succ (half m)
def pairs = \p -> match p with | (true, _) -> 1 | (_, None) -> 2 // incomplete-match
def digit = \n -> match n with | 0 -> "zero" | 1 -> "one" // incomplete-match
def flag = \r -> match r with | { on = true } -> 1 // incomplete-match
def sign = \n -> match n with | m when m > 0 -> 1 | m when m < 0 -> -1 // incomplete-match
def sign' = \n -> match n with | m when m > 0 -> 1 | 0 -> 0 | m when m < 0 -> -1
def nested = \a b -> match a with
  | None -> match b with
    | true -> 1
    | false -> 2
  | Some n -> n

# Only seven words are reserved.
\match : Int -> \with : Int -> \when : Int -> \rec : Int -> \Data : Int -> rec + when + Data
let def = 1 in let X = def in div 1 X
\and : Int -> \ite : { distinct : Int | distinct > and * and } -> \größe' : Int -> div größe' ite

1 < 2 < 3 // syntax
1 + let x = 1 in x // syntax
true ==> false // syntax
10 / 2 // syntax
let rec x = x in x // syntax
match 1 with | f x -> 1 // syntax
def broken : { n : Int | n > 0 } -> Int = \n -> (n + // syntax
broken 0 // refuted
