; Tail calls: the longest Collatz chain that starts below 3,000.
(define (chain n steps)
  (cond ((= n 1) steps)
        ((= (modulo n 2) 0) (chain (quotient n 2) (+ steps 1)))
        (else (chain (+ (* 3 n) 1) (+ steps 1)))))
(define (longest n best)
  (if (= n 0) best (let ((steps (chain n 0))) (longest (- n 1) (if (> steps best) steps best)))))
(display (longest 2999 0))
