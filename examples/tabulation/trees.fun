// Small binary trees, classed by size and height.
//
//   langlens tabulate trees.fun classify --result 'Some _'
//   langlens tabulate trees.fun classify --tests
//
// The table is finite only because driving is lazy: `atMost` gives up after one node too many.

data Nat = Z | S Nat
data Tree a = Empty | Node a (Tree a) (Tree a)

def add = \a b -> match a with
  | Z -> b
  | S k -> S (add k b)

def larger = \a b -> match (a, b) with
  | (Z, _) -> b
  | (S j, Z) -> S j
  | (S j, S k) -> S (larger j k)

def atMost = \a b -> match (a, b) with
  | (Z, _) -> true
  | (S _, Z) -> false
  | (S j, S k) -> atMost j k

def size = \t -> match t with
  | Empty -> Z
  | Node _ l r -> S (add (size l) (size r))

def height = \t -> match t with
  | Empty -> Z
  | Node _ l r -> S (larger (height l) (height r))

def nat = \n -> if n <= 0 then Z else S (nat (n - 1))

def within = \nodes levels t ->
  let s = size t in
  let h = height t in
  if atMost s (nat nodes) && atMost h (nat levels) then Some (s, h) else None

def classify = \t -> within 3 2 t

tabulate classify
