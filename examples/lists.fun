# Lists and trees whose types say how large they are. `langlens check` proves every promise.

type Nat = { n : Int | n >= 0 }

def nth : (xs : List a) -> { i : Nat | i < length xs } -> a = \xs i -> match xs with
  | x :: rest -> if i = 0 then x else nth rest (i - 1)

def replicate : (n : Nat) -> a -> { xs : List a | length xs = n } = \n x ->
  if n = 0 then [] else x :: replicate (n - 1) x

def sum : List Int -> Int = foldl (\total x -> total + x) 0

def mean : { xs : List Int | length xs > 0 } -> Int = \xs -> div (sum xs) (length xs)

# A structurally recursive function is a measure: a predicate may call it.
def sorted : List Int -> Bool = \xs -> match xs with
  | [] -> true
  | x :: rest -> match rest with
    | [] -> true
    | y :: _ -> x <= y && sorted rest

def place : (x : Int) -> (xs : List Int) -> { ys : List Int | length ys = length xs + 1 } = \x xs ->
  match xs with
    | y :: rest when y < x -> y :: place x rest
    | _ -> x :: xs

def sort : (xs : List Int) -> { ys : List Int | length ys = length xs } = \xs -> match xs with
  | [] -> []
  | x :: rest -> place x (sort rest)

data Tree a = Leaf | Node (Tree a) a (Tree a)

def size : Tree a -> Nat = \t -> match t with
  | Leaf -> 0
  | Node left _ right -> size left + 1 + size right

def height : (t : Tree a) -> { h : Nat | h <= size t } = \t -> match t with
  | Leaf -> 0
  | Node left _ right -> 1 + max (height left) (height right)

def flatten : (t : Tree a) -> { xs : List a | length xs = size t } = \t -> match t with
  | Leaf -> []
  | Node left x right -> append (flatten left) (x :: flatten right)

def gcd : Nat -> Nat -> Nat = \a b -> if b = 0 then a else gcd b (mod a b)

def summary = \xs -> { count = length xs, mean = if length xs = 0 then None else Some (mean xs) }

test sorts: sort [3, 1, 2] = [1, 2, 3] && sorted (sort [5, -1, 4, 4])
test third: nth [10, 20, 30] 2 = 30
test divides: gcd 84 36 = 12
test summarises: (summary [2, 4, 9]).mean = Some 5
