image: example.com/toaster/operator
