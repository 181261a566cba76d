; Big integers: the sum of the digits of 6000!.
(define (factorial n total) (if (= n 0) total (factorial (- n 1) (* total n))))
(define (digit-sum n total) (if (= n 0) total (digit-sum (quotient n 10) (+ total (modulo n 10)))))
(display (digit-sum (factorial 6000 1) 0))
