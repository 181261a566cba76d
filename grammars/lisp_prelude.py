"""The part of `lisp.lark` that is written in Lisp: all but seven of its forms, and much of its library."""

PRELUDE = r"""
; Syntax.

(define-syntax define
  (syntax-rules ()
    ((_ (name . parameters) . body) (define name (lambda parameters . body)))
    ((_ name value) (define-variable name value))))

(define-syntax define-macro
  (syntax-rules ()
    ((_ (name . parameters) . body) (define-syntax name (lambda parameters . body)))
    ((_ name transformer) (define-syntax name transformer))))

(define-syntax let
  (syntax-rules ()
    ((_ ((name value) ...) . body) ((lambda (name ...) . body) value ...))
    ((_ loop ((name value) ...) . body) ((letrec ((loop (lambda (name ...) . body))) loop) value ...))))

(define-syntax let*
  (syntax-rules ()
    ((_ (first second . others) . body) (let (first) (let* (second . others) . body)))
    ((_ (only ...) . body) (let (only ...) . body))))

(define-syntax letrec
  (syntax-rules () ((_ ((name value) ...) . body) ((lambda () (define-variable name value) ... . body)))))
(define-syntax letrec* (syntax-rules () ((_ . parts) (letrec . parts))))
(define-syntax when    (syntax-rules () ((_ test . body) (if test (begin . body)))))
(define-syntax unless  (syntax-rules () ((_ test . body) (if test (begin) (begin . body)))))
(define-syntax and     (syntax-rules () ((_) #t) ((_ x) x) ((_ x . more) (if x (and . more) #f))))
(define-syntax or      (syntax-rules () ((_) #f) ((_ x) x) ((_ x . more) (let ((it x)) (if it it (or . more))))))

(define-syntax cond
  (syntax-rules (else =>)
    ((_) (begin))
    ((_ (else . body)) (begin . body))
    ((_ (test) . others) (or test (cond . others)))
    ((_ (test => receiver) . others) (let ((it test)) (if it (receiver it) (cond . others))))
    ((_ (test . body) . others) (if test (begin . body) (cond . others)))))

(define-syntax case
  (syntax-rules (else =>)
    ((_ (compute . key) . clauses) (let ((it (compute . key))) (case it . clauses)))
    ((_ it) (begin))
    ((_ it (else => receiver)) (receiver it))
    ((_ it (else . body)) (begin . body))
    ((_ it (choices . body) . others) (if (memv it 'choices) (case it (else . body)) (case it . others)))))

(define-syntax case-lambda
  (syntax-rules ()
    ((_) (lambda given (error "no case takes these arguments:" given)))
    ((_ (names . body) . others)
     (lambda given (apply (if (fits? 'names given) (lambda names . body) (case-lambda . others)) given)))))

(define-syntax do
  (syntax-rules ()
    ((_ ((name first next ...) ...) (test . result) command ...)
     (let loop ((name first) ...)
       (if test (begin . result) (begin command ... (loop (begin name next ...) ...)))))))

(define-syntax quasiquote  ; What follows the form has an item for each quasiquote that it is nested in.
  (syntax-rules (quasiquote unquote unquote-splicing)
    ((_ ,x) x)
    ((_ (,@x . rest)) (append x `rest))
    ((_ ,x outer . depth) (list 'unquote (quasiquote x . depth)))
    ((_ ,@x outer . depth) (list 'unquote-splicing (quasiquote x . depth)))
    ((_ `x . depth) (list 'quasiquote (quasiquote x #t . depth)))
    ((_ (x . rest) . depth) (cons (quasiquote x . depth) (quasiquote rest . depth)))
    ((_ #(x ...) . depth) (list->vector (quasiquote (x ...) . depth)))
    ((_ x . depth) 'x)))

(define-syntax guard
  (syntax-rules (else)
    ((_ (name clause ... (else . last)) . body)
     (attempt (lambda () . body) (lambda (name pass-on) (cond clause ... (else . last)))))
    ((_ (name clause ...) . body)
     (attempt (lambda () . body) (lambda (name pass-on) (cond clause ... (else (pass-on))))))))

(define-syntax define-record-type
  (syntax-rules ()
    ((_ kind (make given ...) is? (field get set ...) ...)
     (begin (define (make given ...) (let ((it (make-record 'kind))) (record-set! it 'kind 'given given) ... it))
            (define (is? it) (record? it 'kind))
            (begin (define (get it) (record-ref it 'kind 'field))
                   (define (set it value) (record-set! it 'kind 'field value)) ...) ...))))

(define-syntax let-values
  (syntax-rules ()
    ((_ ((names source) ...) . body) (with-values (names ...) (list source ...) . body))))
(define-syntax with-values
  (syntax-rules ()
    ((_ () sources . body) (let () . body))
    ((_ (names . more) sources . body)
     (let ((all sources))
       (call-with-values (lambda () (car all)) (lambda names (with-values more (cdr all) . body)))))))

; Promises, several values and errors.

(define-syntax delay (syntax-rules () ((_ form) (promise (lambda () form)))))
(define-record-type promise (promise work) promise? (work work-of set-work!) (value value-of set-value!))
(define (force it)
  (when (work-of it) (set-value! it ((work-of it))) (set-work! it #f))
  (value-of it))

(define-record-type values (several items) several? (items items-of))
(define (values . items) (if (= (length items) 1) (car items) (several items)))
(define (call-with-values give take) (let ((it (give))) (if (several? it) (apply take (items-of it)) (take it))))
(define (assert truth) (unless truth (error "assertion failed")))
(define (error-object? it) (record? it 'error))
(define (error-object-message it) (record-ref it 'error 'message))
(define (error-object-irritants it) (record-ref it 'error 'irritants))
(define (with-exception-handler handler body) (attempt body (lambda (it pass-on) (handler it) (pass-on))))

; Other names.

(define eq? eqv?)
(define char=? eqv?)
(define string=? eqv?)
(define real? number?)
(define string-copy string-append)
(define write-string display)
(define write-char display)
(define exact->inexact inexact)
(define inexact->exact exact)
(define call-with-current-continuation call/cc)
(define (newline) (display "\n"))

; Lists.

(define (list . items) items)
(define (caar x) (car (car x)))
(define (cadr x) (car (cdr x)))
(define (cdar x) (cdr (car x)))
(define (cddr x) (cdr (cdr x)))
(define (caadr x) (car (cadr x)))
(define (cadar x) (cadr (car x)))
(define (cdadr x) (cdr (cadr x)))
(define (caddar x) (caddr (car x)))
(define (caddr x) (car (cddr x)))
(define (cdddr x) (cdr (cddr x)))
(define (cadddr x) (car (cdddr x)))
(define (cddddr x) (cdr (cdddr x)))
(define (list? x) (if (pair? x) (list? (cdr x)) (null? x)))
(define (list-tail items n) (if (= n 0) items (list-tail (cdr items) (- n 1))))
(define (list-ref items n) (car (list-tail items n)))
(define (list-copy items) (append items '()))
(define (last-pair items) (if (pair? (cdr items)) (last-pair (cdr items)) items))
(define (last items) (car (last-pair items)))
(define (make-list size x) (vector->list (make-vector size x)))
(define (fold-left join all items) (if (null? items) all (fold-left join (join all (car items)) (cdr items))))
(define (fold join all items) (if (null? items) all (fold join (join (car items) all) (cdr items))))
(define (fold-right join all items) (fold join all (reverse items)))
(define (reduce join none items) (if (null? items) none (fold join (car items) (cdr items))))
(define (filter wanted? items) (reverse (fold (lambda (x kept) (if (wanted? x) (cons x kept) kept)) '() items)))
(define (find-tail wanted? items)
  (if (null? items) #f (if (wanted? (car items)) items (find-tail wanted? (cdr items)))))
(define (find wanted? items) (cond ((find-tail wanted? items) => car) (else #f)))
(define (any test items) (and (pair? items) (or (test (car items)) (any test (cdr items)))))
(define (every test items) (fold (lambda (x so-far) (and so-far (test x))) #t items))
(define (remove unwanted? items) (filter (lambda (x) (not (unwanted? x))) items))
(define (memv x items) (find-tail (lambda (each) (eqv? x each)) items))
(define (member x items) (find-tail (lambda (each) (equal? x each)) items))
(define (assv key entries) (find (lambda (each) (eqv? key (car each))) entries))
(define (assoc key entries) (find (lambda (each) (equal? key (car each))) entries))
(define memq memv)
(define assq assv)
(define (for-each action . lists) (apply map action lists) (begin))
(define (append-map action . lists) (apply append (apply map action lists)))

(define (fits? names given)
  (if (pair? names) (and (pair? given) (fits? (cdr names) (cdr given))) (or (symbol? names) (null? given))))

(define (map action items . others)
  (define (across lists made)
    (if (memv '() lists) made (across (map cdr lists) (cons (apply action (map car lists)) made))))
  (reverse (if (null? others)
               (fold (lambda (x made) (cons (action x) made)) '() items)
               (across (cons items others) '()))))

(define (iota count . from)
  (do ((n count (- n 1)) (made '() (cons (apply + n -1 from) made))) ((<= n 0) made)))

(define (sort items less?)
  (define (merge left right made)
    (cond ((null? left) (append (reverse made) right))
          ((null? right) (append (reverse made) left))
          ((less? (car right) (car left)) (merge left (cdr right) (cons (car right) made)))
          (else (merge (cdr left) right (cons (car left) made)))))
  (define (first items n)
    (let ((half (quotient n 2)))
      (if (= n 1) (list (car items)) (merge (first items half) (first (list-tail items half) (- n half)) '()))))
  (if (null? items) items (first items (length items))))

; Numbers.

(define (zero? x) (= x 0))
(define (positive? x) (> x 0))
(define (negative? x) (< x 0))
(define (even? x) (= (modulo x 2) 0))
(define (odd? x) (= (modulo x 2) 1))
(define (inexact? x) (not (exact? x)))
(define (integer? x) (and (number? x) (= (modulo x 1) 0)))
(define (exact-integer? x) (and (integer? x) (exact? x)))
(define (abs x) (if (< x 0) (- x) x))
(define (square x) (* x x))
(define (ceiling x) (- 0 (floor (- x))))
(define (truncate x) (if (< x 0) (ceiling x) (floor x)))
(define (round x) (let ((near (floor (+ x 1/2)))) (if (and (= (- near x) 1/2) (odd? near)) (- near 1) near)))
(define (remainder x y) (- x (* y (quotient x y))))
(define (numerator x) (* x (denominator x)))
(define (best wins?) (lambda (x y) ((if (and (exact? x) (exact? y)) + inexact) (if (wins? x y) x y))))
(define (min x . others) (fold (best <) x others))
(define (max x . others) (fold (best >) x others))
(define (tan x) (/ (sin x) (cos x)))
(define (1+ x) (+ x 1))
(define (1- x) (- x 1))
(define (gcd . all) (fold (lambda (x y) (do ((x x y) (y y (modulo x y))) ((= y 0) (abs x)))) 0 all))
(define (lcm . all) (fold (lambda (x y) (quotient (abs (* x y)) (max 1 (gcd x y)))) 1 all))

; Strings, characters and vectors.

(define (number->string x . base)
  (define (digits n radix)
    (string-append (if (< n radix) "" (digits (quotient n radix) radix))
                   (string (string-ref "0123456789abcdef" (modulo n radix)))))
  (if (member base '(() (10))) (decimal x) (string-append (if (< x 0) "-" "") (digits (abs x) (car base)))))

(define (string . letters) (list->string letters))
(define (make-string size letter) (list->string (vector->list (make-vector size letter))))
(define (string>? x y) (string<? y x))
(define (char<? x y) (string<? (string x) (string y)))
(define (char>? x y) (char<? y x))
(define (char<=? x y) (not (char<? y x)))
(define (char>=? x y) (not (char<? x y)))
(define (char-upcase x) (string-ref (string-upcase (string x)) 0))
(define (char-downcase x) (string-ref (string-downcase (string x)) 0))
(define (char-numeric? x) (<= 48 (char->integer x) 57))
(define (char-whitespace? x) (pair? (memv x '(#\space #\newline #\tab))))
(define (string-map action text) (list->string (map action (string->list text))))
(define (string-for-each action text) (for-each action (string->list text)))
(define (vector . items) (list->vector items))
(define (vector-append . all) (list->vector (append-map vector->list all)))
(define (vector-copy it) (vector-append it))
(define (vector-map action . all) (list->vector (apply map action (map vector->list all))))
(define (vector-for-each action . all) (apply for-each action (map vector->list all)))
(define (vector-fill! it x) (do ((at 0 (+ at 1))) ((= at (vector-length it))) (vector-set! it at x)))
"""
