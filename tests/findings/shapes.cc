/* Calls a virtual function on objects of three classes in no order, or grouped. */
#include "trial.h"

#include <memory>
#include <vector>

struct Shape { /* held out */
    virtual ~Shape() = default;
    virtual long area() const = 0;
};

template <int factor> struct Scaled : Shape {
    long size = 3;
    long area() const override
    {
        return size * factor;
    }
};

static std::vector<std::unique_ptr<Shape>> shapes;

OPERATION total()
{
    long sum = 0;
    for (const auto &shape : shapes)
        sum += shape->area(); /* finding: megamorphic-call */
    return sum;
}

int main(int count, char **arguments)
{
    for (int i = 0; i < 90000; i++) {
        int kind = trial_is_mended(arguments) ? i / 30000 : trial_random() % 3;
        shapes.emplace_back(kind == 0 ? (Shape *)new Scaled<2> : kind == 1 ? (Shape *)new Scaled<5> : new Scaled<7>);
    }
    return trial_run(arguments, total, total);
}
