"""The dense updates. A rule's parameters are its op's inputs, in order."""

from partitioner.rewrite.formula import (
    Formula,
    NotDecomposableError,
    Operand,
    Rule,
    Term,
    Variable,
    clip,
    exp,
    maximum,
    rsqrt,
    sign,
    sqrt,
    square,
    where,
)


def assign_add(f: Formula, var: Variable, value: Term) -> None:
    var.write(var.read() + value)


def assign_sub(f: Formula, var: Variable, value: Term) -> None:
    var.write(var.read() - value)


def _descend(var: Variable, step: Term) -> None:
    var.write(var.read() - step)


def _average(old: Term, new: Term, decay: Term) -> Term:
    return decay * old + (1 - decay) * new


def gradient_descent(f: Formula, var: Variable, lr: Term, grad: Term) -> None:
    _descend(var, lr * grad)


def momentum(f: Formula, var: Variable, accum: Variable, lr: Term, grad: Term, mu: Term) -> None:
    velocity = accum.write(accum.read() * mu + grad)
    _descend(var, grad * lr + velocity * (mu * lr) if f.flag("use_nesterov") else velocity * lr)


def keras_momentum(
    f: Formula, var: Variable, accum: Variable, lr: Term, grad: Term, mu: Term
) -> None:
    step = grad * lr
    velocity = accum.write(accum.read() * mu - step)
    change = velocity * mu - step if f.flag("use_nesterov") else velocity
    var.write(var.read() + change)


def adagrad(f: Formula, var: Variable, accum: Variable, lr: Term, grad: Term) -> None:
    adagrad_v2(f, var, accum, lr, None, grad)


def adagrad_v2(
    f: Formula, var: Variable, accum: Variable, lr: Term, epsilon: Term | None, grad: Term
) -> None:
    updates_slots = f.flag("update_slots", True)
    if not updates_slots and not f.thorough:
        raise NotDecomposableError("only the in-cluster pass rewrites `update_slots = false`")
    total = accum.read() + grad * grad if updates_slots else accum.read()
    _descend(var, lr * grad / (sqrt(total) if epsilon is None else sqrt(total) + epsilon))
    if updates_slots:
        accum.write(total)


def adagrad_dual_averaging(
    f: Formula, var: Variable, grads: Variable, squares: Variable,
    grad: Term, lr: Term, l1: Term, l2: Term, global_step: Term,
) -> None:  # fmt: skip
    steps = global_step.cast(f.element)
    total = grads.write(grads.read() + grad)
    norm = sqrt(squares.write(squares.read() + square(grad)))
    var.write(-lr * _shrink(total, l1, l1 * steps) / (l2 * steps * lr + norm))


def adadelta(
    f: Formula, var: Variable, accum: Variable, accum_update: Variable,
    lr: Term, rho: Term, epsilon: Term, grad: Term,
) -> None:  # fmt: skip
    grads = accum.write(_average(accum.read(), square(grad), rho))
    updates = accum_update.read()
    update = sqrt(updates + epsilon) * rsqrt(grads + epsilon) * grad
    _descend(var, update * lr)
    accum_update.write(_average(updates, square(update), rho))


def adam(
    f: Formula, var: Variable, m: Variable, v: Variable, beta1_power: Term, beta2_power: Term,
    lr: Term, beta1: Term, beta2: Term, epsilon: Term, grad: Term,
) -> None:  # fmt: skip
    alpha = lr * (sqrt(1 - beta2_power) / (1 - beta1_power))
    mean = _average(m.read(), grad, beta1)
    variance = _average(v.read(), square(grad), beta2)
    direction = mean * beta1 + (1 - beta1) * grad if f.flag("use_nesterov") else mean
    _descend(var, alpha * direction / (sqrt(variance) + epsilon))
    m.write(mean)
    v.write(variance)


def amsgrad(
    f: Formula, var: Variable, m: Variable, v: Variable, v_max: Variable, beta1_power: Term,
    beta2_power: Term, lr: Term, beta1: Term, beta2: Term, epsilon: Term, grad: Term,
) -> None:  # fmt: skip
    alpha = lr * (sqrt(1 - beta2_power) / (1 - beta1_power))
    mean = m.write(_average(m.read(), grad, beta1))
    variance = v.write(_average(v.read(), square(grad), beta2))
    peak = v_max.write(maximum(v_max.read(), variance))
    _descend(var, alpha * mean / (sqrt(peak) + epsilon))


def adamax(
    f: Formula, var: Variable, m: Variable, v: Variable, beta1_power: Term,
    lr: Term, beta1: Term, beta2: Term, epsilon: Term, grad: Term,
) -> None:  # fmt: skip
    mean = m.write(_average(m.read(), grad, beta1))
    peak = v.write(maximum(beta2 * v.read(), abs(grad)))
    _descend(var, lr / (1 - beta1_power) * (mean / (peak + epsilon)))


def add_sign(
    f: Formula, var: Variable, m: Variable,
    lr: Term, alpha: Term, sign_decay: Term, beta: Term, grad: Term,
) -> None:  # fmt: skip
    agreement = sign(grad) * sign(m.write(_average(m.read(), grad, beta)))
    _descend(var, lr * (alpha + sign_decay * agreement) * grad)


def power_sign(
    f: Formula, var: Variable, m: Variable,
    lr: Term, log_base: Term, sign_decay: Term, beta: Term, grad: Term,
) -> None:  # fmt: skip
    agreement = sign(grad) * sign(m.write(_average(m.read(), grad, beta)))
    _descend(var, lr * exp(log_base * sign_decay * agreement) * grad)


def rms_prop(
    f: Formula, var: Variable, ms: Variable, mom: Variable,
    lr: Term, rho: Term, mu: Term, epsilon: Term, grad: Term,
) -> None:  # fmt: skip
    mean_square = ms.write(ms.read() * rho + square(grad) * (1 - rho))
    _descend(var, mom.write(mu * mom.read() + lr * grad / sqrt(mean_square + epsilon)))


def centered_rms_prop(
    f: Formula, var: Variable, mg: Variable, ms: Variable, mom: Variable,
    lr: Term, rho: Term, mu: Term, epsilon: Term, grad: Term,
) -> None:  # fmt: skip
    mean_square = ms.write(grad * grad * (1 - rho) + ms.read() * rho)
    mean = mg.write(grad * (1 - rho) + mg.read() * rho)
    variance = mean_square - square(mean)
    _descend(var, mom.write(mu * mom.read() + lr * grad / sqrt(variance + epsilon)))


def _shrink(x: Term, l1: Term, amount: Term) -> Term:
    """Moves x toward zero by `amount`, if L1 regularization is on."""
    return where(l1 > 0, sign(x) * maximum(abs(x) - amount, 0), x)


def proximal_gradient_descent(
    f: Formula, var: Variable, lr: Term, l1: Term, l2: Term, grad: Term
) -> None:
    var.write(_shrink(var.read() - grad * lr, l1, lr * l1) / f.binary("tf.Add", 1, lr * l2))


def proximal_adagrad(
    f: Formula, var: Variable, accum: Variable, lr: Term, l1: Term, l2: Term, grad: Term
) -> None:
    total = accum.read() + square(grad)
    proximal_gradient_descent(f, var, lr * rsqrt(total), l1, l2, grad)
    accum.write(total)


def ftrl(
    f: Formula, var: Variable, accum: Variable, linear: Variable,
    grad: Term, lr: Term, l1: Term, l2: Term, lr_power: Term,
) -> None:  # fmt: skip
    ftrl_v2(f, var, accum, linear, grad, lr, l1, l2, 0, lr_power)


def ftrl_v2(
    f: Formula, var: Variable, accum: Variable, linear: Variable,
    grad: Term, lr: Term, l1: Term, l2: Term, l2_shrinkage: Operand, lr_power: Term,
) -> None:  # fmt: skip
    is_scaled = f.flag("multiply_linear_by_lr")

    def times_lr(x: Term) -> Term:
        return x * lr if is_scaled else x

    def over_lr(x: Term) -> Term:
        return x if is_scaled else x / lr

    shrunk_grad = grad + f.binary("tf.Mul", l2_shrinkage, var.read()) * 2
    total = accum.read() + square(grad)
    sigma = over_lr(total**-lr_power - accum.read() ** -lr_power)
    change = times_lr(shrunk_grad) - sigma * var.read()
    new_linear = linear.write(linear.read() + change)
    quadratic = over_lr(total**-lr_power) + times_lr(l2 * 2)
    weight = (clip(linear.read(), -times_lr(l1), times_lr(l1)) - linear.read()) / quadratic
    # A weight that has seen no gradient is 0 / 0 above, and 0 in the CPU kernel.
    var.write(where(abs(new_linear) > times_lr(l1), weight, f.constant(0, f.element)))
    accum.write(total)


RULES: dict[str, Rule] = {
    "tf.AssignAddVariableOp": assign_add,
    "tf.AssignSubVariableOp": assign_sub,
    "tf.ResourceApplyAdagrad": adagrad,
    "tf.ResourceApplyAdagradV2": adagrad_v2,
    "tf.ResourceApplyAdam": adam,
    "tf.ResourceApplyCenteredRMSProp": centered_rms_prop,
    "tf.ResourceApplyFtrl": ftrl,
    "tf.ResourceApplyFtrlV2": ftrl_v2,
    "tf.ResourceApplyGradientDescent": gradient_descent,
    "tf.ResourceApplyKerasMomentum": keras_momentum,
    "tf.ResourceApplyMomentum": momentum,
    "tf.ResourceApplyProximalAdagrad": proximal_adagrad,
    "tf.ResourceApplyRMSProp": rms_prop,
}

CLUSTER_RULES: dict[str, Rule] = {
    "tf.ResourceApplyAdaMax": adamax,
    "tf.ResourceApplyAdadelta": adadelta,
    "tf.ResourceApplyAdagradDA": adagrad_dual_averaging,
    "tf.ResourceApplyAdamWithAmsgrad": amsgrad,
    "tf.ResourceApplyAddSign": add_sign,
    "tf.ResourceApplyPowerSign": power_sign,
    "tf.ResourceApplyProximalGradientDescent": proximal_gradient_descent,
}
