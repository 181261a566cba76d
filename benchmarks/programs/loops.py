def inside(size):
    count = 0
    for row in range(size):
        for column in range(size):
            a = 3 * column / size - 2
            b = 2 * row / size - 1
            x = y = 0.0
            rounds = 0
            while rounds < 100 and x * x + y * y < 4:
                x, y = x * x - y * y + a, 2 * x * y + b
                rounds += 1
            if rounds == 100:
                count += 1
    return count


print(inside(400))
