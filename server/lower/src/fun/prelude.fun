# Every `.fun` file may use these names, and may hide them with its own.

data Option a = None | Some a
data List a = Nil | Cons a (List a)

def not : (b : Bool) -> { v : Bool | v = !b } = \b -> !b
def abs : (n : Int) -> { v : Int | v >= 0 && (v = n || v = -n) } = \n -> if n < 0 then -n else n
def min : (m : Int) -> (n : Int) -> { v : Int | v <= m && v <= n && (v = m || v = n) } =
  \m n -> if m <= n then m else n
def max : (m : Int) -> (n : Int) -> { v : Int | v >= m && v >= n && (v = m || v = n) } =
  \m n -> if m >= n then m else n

def fst : (a, b) -> a = \(first, _) -> first
def snd : (a, b) -> b = \(_, second) -> second

def length : List a -> { n : Int | n >= 0 } = \xs -> match xs with
  | Nil -> 0
  | Cons _ rest -> 1 + length rest

def head : { xs : List a | length xs > 0 } -> a = \xs -> match xs with
  | Cons first _ -> first

def tail : (xs : { xs : List a | length xs > 0 }) -> { ys : List a | length ys = length xs - 1 } =
  \xs -> match xs with
    | Cons _ rest -> rest

def append : (xs : List a) -> (ys : List a) -> { zs : List a | length zs = length xs + length ys } =
  \xs ys -> match xs with
    | Nil -> ys
    | Cons x rest -> Cons x (append rest ys)

def reverseOnto : (xs : List a) -> (ys : List a) -> { zs : List a | length zs = length xs + length ys } =
  \xs ys -> match xs with
    | Nil -> ys
    | Cons x rest -> reverseOnto rest (Cons x ys)

def reverse : (xs : List a) -> { ys : List a | length ys = length xs } = \xs -> reverseOnto xs Nil

def map : (a -> b) -> (xs : List a) -> { ys : List b | length ys = length xs } = \f xs -> match xs with
  | Nil -> Nil
  | Cons x rest -> Cons (f x) (map f rest)

def filter : (a -> Bool) -> (xs : List a) -> { ys : List a | length ys <= length xs } = \keep xs -> match xs with
  | Nil -> Nil
  | Cons x rest -> if keep x then Cons x (filter keep rest) else filter keep rest

def foldl : (b -> a -> b) -> b -> List a -> b = \step done xs -> match xs with
  | Nil -> done
  | Cons x rest -> foldl step (step done x) rest

def foldr : (a -> b -> b) -> b -> List a -> b = \step last xs -> match xs with
  | Nil -> last
  | Cons x rest -> step x (foldr step last rest)

def any : (a -> Bool) -> List a -> Bool = \holds xs -> match xs with
  | Nil -> false
  | Cons x rest -> holds x || any holds rest

def all : (a -> Bool) -> List a -> Bool = \holds xs -> !any (\x -> !holds x) xs

def elem : a -> List a -> Bool = \wanted xs -> match xs with
  | Nil -> false
  | Cons x rest -> x = wanted || elem wanted rest

# A map holds each key once, and a set each element, in the order in which they were first added.

data Map k v = EmptyMap | MapEntry k v (Map k v)

def emptyMap : { m : Map k v | m = EmptyMap } = EmptyMap

def lookup : k -> Map k v -> Option v = \key m -> match m with
  | EmptyMap -> None
  | MapEntry k v rest -> if k = key then Some v else lookup key rest

def insert : k -> v -> Map k v -> Map k v = \key value m -> match m with
  | EmptyMap -> MapEntry key value EmptyMap
  | MapEntry k v rest -> if k = key then MapEntry k value rest else MapEntry k v (insert key value rest)

def delete : k -> Map k v -> Map k v = \key m -> match m with
  | EmptyMap -> EmptyMap
  | MapEntry k v rest -> if k = key then rest else MapEntry k v (delete key rest)

def keys : Map k v -> List k = \m -> match m with
  | EmptyMap -> Nil
  | MapEntry k _ rest -> Cons k (keys rest)

data Set a = EmptySet | SetEntry a (Set a)

def emptySet : { s : Set a | s = EmptySet } = EmptySet

def member : a -> Set a -> Bool = \wanted s -> match s with
  | EmptySet -> false
  | SetEntry x rest -> x = wanted || member wanted rest

def include : a -> Set a -> Set a = \new s -> match s with
  | EmptySet -> SetEntry new EmptySet
  | SetEntry x rest -> if x = new then s else SetEntry x (include new rest)

def exclude : a -> Set a -> Set a = \old s -> match s with
  | EmptySet -> EmptySet
  | SetEntry x rest -> if x = old then rest else SetEntry x (exclude old rest)

def union : Set a -> Set a -> Set a = \s more -> match more with
  | EmptySet -> s
  | SetEntry x rest -> union (include x s) rest

def elements : Set a -> List a = \s -> match s with
  | EmptySet -> Nil
  | SetEntry x rest -> Cons x (elements rest)
