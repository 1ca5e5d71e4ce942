// Well-typed lambda terms, from a type checker that is run backwards.
//
//   langlens tabulate terms.fun wanted --result true --rows 10
//   langlens tabulate terms.fun wanted --result true --where 'few e && indicesBelow 2 e && arrowsAtMost 1 g'

data Nat = Z | S Nat
data Ty = Base | Arrow Ty Ty
data Exp = V Nat | A Exp Exp | L Ty Exp

def nth = \n g -> match (g, n) with
  | (Nil, _) -> None
  | (Cons t _, Z) -> Some t
  | (Cons _ rest, S k) -> nth k rest

def sameType = \s t -> match (s, t) with
  | (Base, Base) -> true
  | (Arrow a b, Arrow c d) -> sameType a c && sameType b d
  | _ -> false

def typeOf = \g e -> match e with
  | V n -> nth n g
  | A f a -> (match (typeOf g f, typeOf g a) with
    | (Some (Arrow from to), Some given) when sameType from given -> Some to
    | _ -> None)
  | L t body -> (match typeOf (t :: g) body with
    | Some u -> Some (Arrow t u)
    | None -> None)

def add = \a b -> match a with
  | Z -> b
  | S k -> S (add k b)

def atMost = \a b -> match (a, b) with
  | (Z, _) -> true
  | (S _, Z) -> false
  | (S j, S k) -> atMost j k

def lambdas = \e -> match e with
  | V _ -> Z
  | A f a -> add (lambdas f) (lambdas a)
  | L _ body -> S (lambdas body)

def applications = \e -> match e with
  | V _ -> Z
  | A f a -> S (add (applications f) (applications a))
  | L _ body -> applications body

def isSome = \option -> match option with
  | Some _ -> true
  | None -> false

// No lambda, two or three applications, and a type.
def wanted = \g e ->
  let count = applications e in
  lambdas e = Z && atMost (S (S Z)) count && atMost count (S (S (S Z))) && isSome (typeOf g e)

tabulate wanted

// Bounds, for --where.

def value = \n -> match n with
  | Z -> 0
  | S k -> 1 + value k

def nodes = \e -> match e with
  | V _ -> 0
  | A f a -> 1 + nodes f + nodes a
  | L _ body -> 1 + nodes body

def few = \e -> nodes e <= 3

def indicesBelow = \bound e -> match e with
  | V n -> value n < bound
  | A f a -> indicesBelow bound f && indicesBelow bound a
  | L _ body -> indicesBelow bound body

def arrows = \t -> match t with
  | Base -> 0
  | Arrow a b -> 1 + arrows a + arrows b

def arrowsAtMost = \bound g -> all (\t -> arrows t <= bound) g
