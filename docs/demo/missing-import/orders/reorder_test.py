from orders import reorder

assert reorder.is_due(1)
