description: Has the answer checked for harmful content before it is shown or edits anything.
